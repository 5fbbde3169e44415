/*
 * A toolchain is a cached root filesystem in which PostgreSQL is compiled for an image. It holds
 * the image's own locked packages and a compiler, so the build links against the image's libraries.
 */
#pragma once

#include "base/json_values.h"
#include "base/process.h"
#include "image/image.h"

/* The whole environment of a compiler, so that none of the user's variables reach a build. */
#define TOOLCHAIN_ENVIRONMENT                                                                      \
    ARGV("PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C", "TZ=UTC", "SOURCE_DATE_EPOCH=1700000000")

typedef struct {
    char *archive;
    char *sha256;           /* the hash of the list of its packages */
    json_t *added_packages; /* the packages that the image lacks, in the format of a lock */
    CacheEntry *entry;
} Toolchain;

Toolchain *toolchain_get(const Recipe *recipe, const Image *image, GError **error);
void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)
