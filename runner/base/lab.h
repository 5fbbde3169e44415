/* What every file needs: GLib, bool, errors, and loops over GLib's arrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

#define LABRUN_VERSION "0.2.0"

/* Loops over a GPtrArray of `Type *`. `break` and `continue` work as usual. */
#define FOR_EACH(Type, item, array)                                                                \
    for (Type **item##_at = (Type **)(array)->pdata, *(item) = NULL;                               \
         item##_at && item##_at < (Type **)(array)->pdata + (array)->len &&                        \
         ((item) = *item##_at, true);                                                              \
         item##_at++)

/* Loops over a GArray of `Type`, with `item` pointing at each element. */
#define FOR_EACH_VALUE(Type, item, array)                                                          \
    for (Type * (item) = (Type *)(void *)(array)->data;                                            \
         (item) && (item) < (Type *)(void *)(array)->data + (array)->len; (item)++)

/* Creates a GPtrArray that owns its elements. */
#define list_new(free_element) g_ptr_array_new_with_free_func((GDestroyNotify)(free_element))

static inline bool streq(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}
