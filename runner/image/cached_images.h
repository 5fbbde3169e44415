/* The images that the cache holds. */
#pragma once

#include "base/json_values.h"

typedef struct {
    char *folder;
    json_t *lock;
} CachedImage;

/* Those that are whole and undamaged, as CachedImage. Takes no lock and changes nothing. */
GPtrArray *cached_images(void);
