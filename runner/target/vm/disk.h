/* The qcow2 files behind a VM's disks. Every failure here is ERROR_NOT_READY. */
#pragma once

#include "base/lab.h"

/* Makes a disk that starts as a copy of `base`, and never writes to it. */
bool disk_make_overlay(const char *path, const char *base, GError **error);

/* Fails where the controller lacks the program that makes `filesystem`. */
bool disk_check_tools(const char *filesystem, GError **error);
/* Makes an empty ext4 or xfs with ample room for `data_bytes`. The file grows as it fills. */
bool disk_make_blank(const char *path, const char *filesystem, int64_t data_bytes,
                     const char *scratch, GError **error);

/*
 * Writes a file out and drops it from the controller's page cache, which lies between a VM and the
 * real disk. Adds to `cached_bytes` the part of the file that memory still holds afterwards.
 */
bool page_cache_evict(const char *path, int64_t *cached_bytes, GError **error);
