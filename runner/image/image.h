/* From a recipe to a cached disk, with the kernel and initramfs that boot it. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

typedef struct {
    char *name;
    char *disk; /* qcow2, but raw if bootable */
    char *sha256;
    char *kernel;
    char *initramfs;
    char *lock;
    char *kernel_release;  /* as uname -r will give it */
    char *root_parameters; /* what the kernel needs to know of this disk */
    char *bindir;          /* of its PostgreSQL */
    CacheEntry *entry;
} Image;

typedef struct {
    Accel accel; /* for libguestfs; ACCEL_AUTO is settled only if there is something to build */
    bool rebuild;
    bool is_unused; /* nothing boots or copies it now, so a cached one is not read for damage */
    const ImageKind *image_kind; /* NULL: guest_image_kind */
    const json_t *locked;        /* from lock_load; NULL takes the mirror's packages */
} ImageOptions;

/* Returns the cached image, building it first if need be. */
Image *image_get(const Recipe *recipe, const ImageOptions *options, GError **error);
/* Names the packages that both hold in different versions, kernels aside; or NULL. */
char *image_version_gaps(const Image *a, const Image *b);
bool image_is_cached(const Recipe *recipe);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)
