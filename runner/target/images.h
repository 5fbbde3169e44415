/* The images that one campaign uses, each opened once. */
#pragma once

#include "image/image.h"

/* A recipe's hash -> Image. */
GHashTable *images_new(void);
/* Builds it first if need be. The table owns the result. */
const Image *images_get(GHashTable *images, const Recipe *recipe, Accel accel, GError **error);
