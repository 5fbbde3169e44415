/* Looks into a finished disk through libguestfs, so that the controller never mounts it. */
#pragma once

#include "accel/accel.h"

typedef struct {
    const char *disk;   /* qcow2 */
    const char *bindir; /* where it must have PostgreSQL */
    const char *kernel; /* where to put its kernel */
    const char *initramfs;
    const char *scratch; /* for libguestfs's temporary files */
    Accel accel;
} Inspection;

/* Returns the kernel's release. The caller holds the pool's lock. */
char *inspect_disk(const Inspection *inspection, GError **error);

char *inspect_library_version(void);
