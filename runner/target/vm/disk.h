/* The qcow2 files behind a VM's disks. Failures are ERROR_NOT_READY. */
#pragma once

#include "base/lab.h"

/* A disk that starts as a copy of `base`, and never writes to it. */
bool disk_make_overlay(const char *path, const char *base, GError **error);

/* Fails where the controller lacks the program that makes `filesystem`. */
bool disk_check_tools(const char *filesystem, GError **error);
/* An empty ext4 or xfs with ample room for `data_bytes`. It takes space only as it fills. */
bool disk_make_blank(const char *path, const char *filesystem, int64_t data_bytes,
                     const char *scratch, GError **error);
