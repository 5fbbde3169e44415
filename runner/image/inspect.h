/* Looks into a finished disk through libguestfs, so that the controller never mounts it. */
#pragma once

#include "image/appliance.h"

#define KERNEL_PREFIX "/boot/vmlinuz-"
#define INITRAMFS_PREFIX "/boot/initrd.img-"

typedef struct {
    const char *disk;   /* qcow2 */
    const char *root;   /* its device; searching for it takes an emulator ten seconds */
    const char *bindir; /* where it must have PostgreSQL */
    const char *kernel; /* where to put its kernel */
    const char *initramfs;
    const char *scratch; /* for libguestfs's temporary files */
    Accel accel;
} Inspection;

/* Returns the kernel's release. The caller holds the pool's lock. */
char *inspect_disk(const Inspection *inspection, GError **error);
/* The same in an appliance that has the disk already, with nothing mounted. */
char *inspect_attached(guestfs_h *guestfs, const Inspection *inspection, GError **error);

/* Two of its steps, for a disk that is mounted. */
bool inspect_postgres(guestfs_h *guestfs, const char *bindir, GError **error);
bool inspect_take_kernel(guestfs_h *guestfs, const char *release, const Inspection *inspection,
                         GError **error);

char *inspect_library_version(void);
