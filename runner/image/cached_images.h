/* The images that the cache holds. */
#pragma once

#include "base/json_values.h"

typedef struct {
    char *folder;
    json_t *lock;
} ShelvedImage;

/* Those that are whole and undamaged, as ShelvedImage. Takes no lock and changes nothing. */
GPtrArray *shelf_images(void);
