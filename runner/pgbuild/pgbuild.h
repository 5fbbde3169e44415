/* Puts a build together from its layers, PostgreSQL and each extension, for every kind of target.
 */
#pragma once

#include "pgbuild/layer.h"

typedef struct {
    char *key;           /* a name that changes with any input of any layer */
    GPtrArray *layers;   /* Layer; the first is the server's, unless that is installed */
    char *installed;     /* the bindir of that installed server, or NULL */
    char *sha256;        /* the hash of the checksums of all layers' files */
    char *server_sha256; /* the hash of bin/postgres */
    json_t *record;      /* the build's inputs and outputs, for builds.json */

    /* The last two fields are NULL unless the build was compiled in a toolchain. */
    char *package; /* a qcow2 disk with one ext4, which holds all layers */
    CacheEntry *package_entry;
} PostgresBuild;

/* Compiles the layers that are not cached. A source that does not compile is ERROR_INPUT. */
PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error);
/* Installs a build by this machine's compiler in a folder of `parent`, and returns its bindir. */
char *postgres_build_install(const PostgresBuild *build, const char *parent, GError **error);
void postgres_build_free(PostgresBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PostgresBuild, postgres_build_free)
