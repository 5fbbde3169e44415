/* The disk that a recipe names under `base`. */
#pragma once

#include "base/lab.h"

/* Returns "qcow2" or "raw". Refuses a qcow2 that depends on other files. */
const char *base_disk_format(const char *path, GError **error);
/* Hashes a disk, and remembers the hash for as long as the file is unchanged. */
char *base_disk_sha256(const char *path, GError **error);
