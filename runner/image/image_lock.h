/* The lock: a JSON record of exactly what went into an image, and of what came out. */
#pragma once

#include "base/json_values.h"
#include "image/image_kind.h"

typedef struct {
    const Recipe *recipe;
    const ImageKind *image_kind;
    const json_t *locked; /* the lock that the build followed, or NULL */
    const char *resolved; /* what tree_build returned */
    const char *kernel_release;
    const char *image_sha256;
} LockFacts;

json_t *lock_new(const LockFacts *facts);
/* Refuses a lock that was written for another recipe or flavour. */
json_t *lock_load(const char *path, const Recipe *recipe, const ImageKind *image_kind,
                  GError **error);

/* The packages, as tree_build gives them. */
char *lock_package_lines(const json_t *lock);
json_t *lock_packages_in(const char *resolved);
bool lock_has_same_packages(const json_t *a, const json_t *b);
/* As image_version_gaps. */
char *lock_version_gaps(const json_t *a, const json_t *b);
void lock_warn_if_image_differs(const json_t *locked, const json_t *built);
