/* libguestfs's own small VM, through which labrun reads and writes disks without mounting them. */
#pragma once

#include <guestfs.h>

#include "accel/accel.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(guestfs_h, guestfs_close)

/* What the appliance calls its one disk. */
#define APPLIANCE_DISK "/dev/sda"

typedef struct {
    const char *disk;
    const char *format; /* "qcow2" or "raw" */
    bool writable;
    const char *scratch; /* for libguestfs's temporary files */
    Accel accel;
    bool discards; /* blocks that a filesystem gives up leave the file */
} Appliance;

/* The caller holds the pool's lock. */
guestfs_h *appliance_launch(const Appliance *appliance, GError **error);
/* Unmounts all and stops; only then is what was written known to be in the file. */
bool appliance_finish(guestfs_h *guestfs, GError **error);
/* Fails with "libguestfs cannot ACTION" and the cause of its last failure. */
bool appliance_fail(guestfs_h *guestfs, const char *action, GError **error);
