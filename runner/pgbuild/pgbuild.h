/* From a source to a cached disk with PostgreSQL, compiled against an image's own libraries. */
#pragma once

#include "pgbuild/source.h"
#include "pgbuild/toolchain.h"

/* Where the disk must be mounted. */
#define BUILD_PREFIX "/opt/labrun/postgres"

typedef struct {
    char *disk;          /* qcow2; one ext4 filesystem */
    char *sha256;        /* of the list of its files' checksums */
    char *server_sha256; /* of bin/postgres */
    json_t *record;      /* what went in and what came out */
    CacheEntry *entry;
} PostgresBuild;

typedef struct {
    const char *name; /* for messages */
    const BuildSettings *settings;
    Source *source;
    const Toolchain *toolchain;
} BuildRequest;

/* Compiles it first if need be. A source that does not compile is ERROR_INPUT. */
PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error);
void postgres_build_free(PostgresBuild *build);
