/* A kind of image. Every kind shares the resolving, the locks, the installing and the cache. */
#pragma once

#include "accel/accel.h"
#include "base/cache.h"
#include "base/workspace.h"
#include "config/recipe.h"

/* The files of an image's cache entry. */
#define DISK_FILE "disk.qcow2"
#define RAW_DISK_FILE "disk.raw" /* in its place, if bootable */
#define KERNEL_FILE "vmlinuz"
#define INITRAMFS_FILE "initramfs"
#define LOCK_FILE "lock.json"

typedef struct {
    const Recipe *recipe;
    const Workspace *workspace;
    const char *packed; /* what the flavour's `pack` wrote */
    const char *bindir; /* where the disk must have PostgreSQL */
    const CacheEntry *entry;
    Accel accel;
} FinishRequest;

typedef struct {
    char *kernel_release;
    char *resolved;        /* the packages that labrun installed, as tree_build gives them */
    char *root_parameters; /* only of an adopted disk */
} MadeDisk;

static inline void made_disk_clear(MadeDisk *made)
{
    g_free(made->kernel_release);
    g_free(made->resolved);
    g_free(made->root_parameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MadeDisk, made_disk_clear)

typedef struct {
    const char *name;
    const char *const *packages; /* besides the essential ones, the kernel and PostgreSQL */
    bool for_hardware;           /* it takes the generic kernel in place of a cloud one */
    const char *disk_file;       /* in the entry */
    const char *assets;          /* an embedded folder, which the scripts find as $KIT/guest */
    const char *customize;       /* a script of this folder: SCRIPT TREE, with packages installed */
    const char *pack;            /* another: SCRIPT TREE PACKED, with the tree scrubbed */
    /* Puts the disk into the entry, with whatever boots it. Returns the kernel's release. */
    char *(*finish)(const FinishRequest *request, GError **error);
} ImageKind;

/* One filesystem, whose kernel a VM boots directly, into an init that starts only sshd. */
extern const ImageKind guest_image_kind;
