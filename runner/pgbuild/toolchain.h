/* A cached tree to compile in: an image's own locked packages, and a compiler. */
#pragma once

#include "base/json_values.h"
#include "image/image.h"

/* Nothing of the user's reaches a build. Needs base/process.h. */
#define TOOLCHAIN_ENVIRONMENT                                                                      \
    ARGV("PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C", "TZ=UTC", "SOURCE_DATE_EPOCH=1700000000")

typedef struct {
    char *archive;
    char *sha256;           /* of the list of its packages */
    json_t *added_packages; /* those that the image lacks, as in a lock */
    CacheEntry *entry;
} Toolchain;

Toolchain *toolchain_get(const Recipe *recipe, const Image *image, GError **error);
void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)
