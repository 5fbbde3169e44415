/* Checks that a finished disk has PostgreSQL and one kernel, and copies that kernel out. */
#pragma once

#include "image/appliance.h"

#define KERNEL_PREFIX "/boot/vmlinuz-"
#define INITRAMFS_PREFIX "/boot/initrd.img-"

typedef struct {
    const char *disk;   /* a qcow2 file */
    const char *root;   /* the root's device, which an emulator takes ten seconds to find */
    const char *bindir; /* the folder in which the disk must have PostgreSQL */
    const char *kernel; /* the file to which the kernel is copied */
    const char *initramfs;
    const char *scratch; /* the folder for libguestfs's temporary files */
    Accel accel;
} Inspection;

/* Returns the kernel's release. The caller has locked the package cache. */
char *inspect_disk(const Inspection *inspection, GError **error);
/* Does what inspect_disk does, in an appliance that runs already and has nothing mounted. */
char *inspect_attached(guestfs_h *guestfs, const Inspection *inspection, GError **error);

/* These are two steps of inspect_disk, for a caller that has mounted the disk. */
bool inspect_postgres(guestfs_h *guestfs, const char *bindir, GError **error);
bool inspect_take_kernel(guestfs_h *guestfs, const char *release, const Inspection *inspection,
                         GError **error);

/* Returns the version of libguestfs, or NULL. */
char *inspect_library_version(void);
