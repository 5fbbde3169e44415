/* Writes and reads an image's lock: a JSON record of exactly what went in and what came out. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

/* Under this key, the lock of a host's image holds the lock of the VM's image that it follows. */
#define VM_LOCK_KEY "vm_lock"

typedef struct {
    const Recipe *recipe;
    const ImageKind *image_kind;
    const json_t *locked; /* the lock that the build followed, or NULL */
    const char *resolved; /* the packages, as tree_build lists them */
    const char *kernel_release;
    const char *image_sha256;
} LockFacts;

json_t *lock_new(const LockFacts *facts);
/* Reads a lock, and refuses one that was written for another recipe or kind of image. */
json_t *lock_load(const char *path, const Recipe *recipe, const ImageKind *image_kind,
                  GError **error);

/* Lists a lock's packages as tree_build does. */
char *lock_package_lines(const json_t *lock);
/* Turns tree_build's list into a lock's array of packages. */
json_t *lock_packages_in(const char *resolved);
/* Returns the first key that is missing or malformed in an array of packages, or NULL. */
const char *lock_flawed_package_key(const json_t *packages);
bool lock_has_same_packages(const json_t *a, const json_t *b);
/* Does the work of image_version_gaps on the two images' locks. */
char *lock_version_gaps(const json_t *a, const json_t *b);
/* Warns, with the likely cause, if a build from a lock did not reproduce the locked image. */
void lock_warn_if_image_differs(const json_t *locked, const json_t *built);
