/* The lock: a JSON record of exactly what went into an image, and of what came out. */
#pragma once

#include "base/json.h"
#include "config/recipe.h"

/* `resolved` is what tree_build returned. */
json_t *lock_new(const Recipe *recipe, const char *resolved, const char *kernel_release,
                 const char *image_sha256);
