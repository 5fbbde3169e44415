/* Turns a recipe into an image: a cached disk, with the kernel and initramfs that boot it. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

/*
 * Before version 8, QEMU's emulation of cmpxchg16b can take an operand of the instruction before it
 * for the CPU's flags, which crashes Linux's allocator. This parameter hides cx16 from an emulated
 * x86-64 kernel, while programs keep it.
 */
#define KERNEL_WITHOUT_CX16 "clearcpuid=141"

typedef struct {
    char *name;
    char *disk; /* a qcow2 file; a raw one for a bootable image, and a squashfs for a host's */
    char *sha256;
    char *userland_sha256; /* equal for images that differ only in their kernel */
    char *kernel;
    char *initramfs;
    char *lock;
    char *kernel_release;  /* the release that `uname -r` will print */
    char *root_parameters; /* the kernel parameters with which this disk boots */
    char *bindir;          /* the folder of its PostgreSQL's programs */
    CacheEntry *entry;
} Image;

typedef struct {
    Accel accel; /* libguestfs's accelerator; ACCEL_AUTO is resolved only for a build */
    bool rebuild;
    bool is_unused; /* whether nothing will read the disk, which spares the check for damage */
    const ImageKind *image_kind; /* NULL for guest_image_kind */
    const json_t *locked;        /* a lock from lock_load, or NULL for the mirror's packages */
    const Image *vm_image;       /* the image whose packages a host's image shares; else NULL */
} ImageOptions;

/* Returns the cached image, building it first if need be. */
Image *image_get(const Recipe *recipe, const ImageOptions *options, GError **error);
/* Names the packages, other than kernels, that two images have in different versions; or NULL. */
char *image_version_gaps(const Image *a, const Image *b);
bool image_is_cached(const Recipe *recipe);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

typedef struct {
    char *folder;
    json_t *lock;
} CachedImage;

/* Lists the cache's whole and undamaged images, as CachedImage. It locks and changes nothing. */
GPtrArray *cached_images(void);
