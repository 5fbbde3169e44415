/*
 * The kinds of image: a VM's guest, a host's image, a bootable disk, and an adopted disk. All kinds
 * share the code that resolves, locks and caches packages. An ImageKind holds what differs.
 */
#pragma once

#include "accel/accel.h"
#include "base/cache.h"
#include "base/workspace.h"
#include "config/recipe.h"

/* The files of an image's cache entry. */
#define DISK_FILE "disk.qcow2"
#define RAW_DISK_FILE "disk.raw" /* a bootable image's DISK_FILE */
#define KERNEL_FILE "vmlinuz"
#define INITRAMFS_FILE "initramfs"
#define LOCK_FILE "lock.json"

typedef struct {
    const Recipe *recipe;
    const Workspace *workspace;
    const char *packed; /* the file that the kind's `pack` wrote */
    const char *bindir; /* the folder in which the disk must have PostgreSQL */
    const CacheEntry *entry;
    Accel accel;
} FinishRequest;

typedef struct {
    char *kernel_release;
    char *resolved;        /* the packages that labrun installed, as tree_build lists them */
    char *root_parameters; /* NULL unless the disk was adopted */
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
    const char *const *packages; /* packages besides the essential ones, kernel and PostgreSQL */
    const char *const *packages_of[ARCH_COUNT]; /* more of them for each architecture, or NULL */
    bool for_hardware;     /* whether the generic kernel replaces a cloud kernel */
    const char *disk_file; /* the disk's name in the cache entry */
    const char *assets;    /* the embedded folder that becomes the context's guest/ */
    const char *fetch;     /* the script that resolves packages; NULL for the usual one */
    const char *customize; /* the script that runs on the tree once packages are installed */
    const char *pack;      /* the script that packs the finished tree into a disk */
    /* Puts the disk into the entry, with whatever boots it. Returns the kernel's release. */
    char *(*finish)(const FinishRequest *request, GError **error);
} ImageKind;

/* A single filesystem. A VM boots its kernel directly, into an init that starts only sshd. */
extern const ImageKind guest_image_kind;

/* A copy of the user's own disk. It has no `customize`, `pack` or `finish`: adopt_disk does all. */
extern const ImageKind adopted_image_kind;
/* Puts the disk, kernel and initramfs into the entry. The caller has locked the package cache. */
bool adopt_disk(const FinishRequest *request, MadeDisk *made, GError **error);
