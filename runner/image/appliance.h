/* Runs libguestfs's appliance: a small VM that reads and writes a disk, so labrun mounts none. */
#pragma once

#include <guestfs.h>

#include "accel/accel.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(guestfs_h, guestfs_close)

/* The device name of the appliance's one disk. */
#define APPLIANCE_DISK "/dev/sda"

typedef struct {
    const char *disk;
    const char *format; /* "qcow2" or "raw" */
    bool writable;
    const char *scratch; /* the folder for libguestfs's temporary files */
    Accel accel;
    bool discards; /* whether blocks that a filesystem frees are removed from the file */
} Appliance;

/* Starts the appliance. The caller has locked the package cache, which holds its files. */
guestfs_h *appliance_launch(const Appliance *appliance, GError **error);
/* Unmounts and stops the appliance. Only then are all writes known to be in the disk's file. */
bool appliance_finish(guestfs_h *guestfs, GError **error);
/* Fails with "libguestfs cannot ACTION" and the cause of its last failure. */
bool appliance_fail(guestfs_h *guestfs, const char *action, GError **error);
