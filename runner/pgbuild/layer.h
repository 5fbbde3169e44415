/*
 * A layer is what one compile step installs: PostgreSQL, or one extension. Each is cached by
 * itself, so a change to an extension compiles only that extension.
 *
 * Only the place where the compiler runs differs between targets. For a VM or a host it runs in a
 * toolchain, against the libraries of an image. For this machine it is this machine's own.
 */
#pragma once

#include "pgbuild/source.h"
#include "pgbuild/toolchain.h"

/* The folder in which a target must have a build that was compiled in a toolchain. */
#define BUILD_PREFIX "/opt/labrun/postgres"

typedef struct {
    char *key;          /* the name of the cache entry */
    char *archive;      /* a tar file of the installed files */
    const char *sha256; /* the hash of the list of the installed files' checksums */
    GPtrArray *files;   /* Pairs: the path of an installed file, such as ./bin/psql, and its hash */
    char *compiler;     /* the first line of the compiler's --version */
    CacheEntry *entry;
} Layer;

typedef struct {
    const char *variant; /* the variant's name, for messages */
    Sources *sources;
    const BuildSettings *build;
    Toolchain *toolchain; /* NULL to use this machine's own compiler */
    /* The bindir of the installed server that the extensions are for, or NULL to compile one. */
    const char *installed;
    /* A folder in which PostgreSQL's tree stays for the next build, or NULL to keep none. */
    const char *kept_trees;
} BuildRequest;

/* Both return a cached layer, or compile it first. A source that does not compile is ERROR_INPUT.
 */
Layer *layer_of_server(const BuildRequest *request, GError **error);
/* `server` is NULL for an installed one. */
Layer *layer_of_extension(const BuildRequest *request, const ExtensionSettings *extension,
                          const Layer *server, GError **error);
void layer_free(Layer *layer);
