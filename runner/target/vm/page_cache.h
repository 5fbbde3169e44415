/* The controller's page cache, which lies between a VM and the real disk. */
#pragma once

#include "base/lab.h"

/* Writes the file out, has the kernel forget it, and adds to `cached_bytes` what memory still
 * holds. */
bool page_cache_evict(const char *path, int64_t *cached_bytes, GError **error);
