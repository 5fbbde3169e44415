/*
 * A toolchain is a cached root filesystem in which PostgreSQL is compiled for an image. It holds
 * the image's own locked packages and a compiler, so the build links against the image's libraries.
 *
 * The packages that it adds to the image's are locked too. They are resolved once, a build's record
 * lists them, and a rerun takes them from that record.
 *
 * For a foreign platform it holds just the same, and over that the controller's own programs with a
 * cross compiler, which are locked in the same way. images/postgres/emulate.c runs the rest.
 */
#pragma once

#include "base/json_values.h"
#include "base/process.h"
#include "config/build_settings.h"
#include "image/image.h"

#define TOOLCHAIN_PATH "/usr/sbin:/usr/bin:/sbin:/bin"
/* The whole environment of a compiler, so that none of the user's variables reach a build. */
#define TOOLCHAIN_ENVIRONMENT                                                                      \
    ARGV(("PATH=" TOOLCHAIN_PATH), "LC_ALL=C", "TZ=UTC", "SOURCE_DATE_EPOCH=1700000000")

typedef struct Toolchain Toolchain;

/* Chooses the packages that a build needs. It unpacks none, since the build may be cached. */
Toolchain *toolchain_get(const Recipe *recipe, const Image *image, const BuildSettings *build,
                         GError **error);
void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

/* Returns the hash of the list of all its packages. */
const char *toolchain_sha256(const Toolchain *toolchain);
/* Adds the toolchain's lock to the record of a build. */
void toolchain_describe(const Toolchain *toolchain, json_t *record);
/* Returns the archive of the root filesystem, and fetches and unpacks its packages if need be. */
const char *toolchain_archive(Toolchain *toolchain, GError **error);
