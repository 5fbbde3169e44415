/*
 * Compiles PostgreSQL from a source, for every kind of target, and caches the result.
 *
 * Only the place where the compiler runs differs. A build for a VM or a host is compiled in a
 * toolchain, against the libraries of an image. A build for this machine is compiled with this
 * machine's own compiler and libraries.
 */
#pragma once

#include "pgbuild/source.h"
#include "pgbuild/toolchain.h"

/* The folder in which a target must have a build that was compiled in a toolchain. */
#define BUILD_PREFIX "/opt/labrun/postgres"

typedef struct {
    const char *name; /* the variant's name, for messages */
    const BuildSettings *settings;
    Source *source;
    const Toolchain *toolchain; /* NULL to use this machine's own compiler */
} BuildRequest;

typedef struct {
    char *key; /* the name of the cache entry */
    /* The installed files: a qcow2 disk with one ext4 from a toolchain, or else a tar archive. */
    char *package;
    char *sha256;        /* the hash of the list of the installed files' checksums */
    char *server_sha256; /* the hash of bin/postgres */
    json_t *record;      /* the build's inputs and outputs, for builds.json */
    CacheEntry *entry;
} PostgresBuild;

/* Returns a cached build, or compiles it first. A source that does not compile is ERROR_INPUT. */
PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error);
/* Installs a build by this machine's compiler in a folder of `parent`, and returns its bindir. */
char *postgres_build_install(const PostgresBuild *build, const char *parent, GError **error);
void postgres_build_free(PostgresBuild *build);
