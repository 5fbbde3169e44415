/* The key `build`: a PostgreSQL to compile in place of the target's own, and its extensions. */
#pragma once

#include "base/json_values.h"
#include "yaml/fields.h"

/* Where the source of PostgreSQL or of an extension comes from. */
typedef struct {
    Position at;
    char *git; /* a URL, or an absolute path */
    char *ref;
    char *path;         /* the absolute path of a tarball or a folder */
    GPtrArray *patches; /* paths, in the order in which they apply */
    bool is_from_file;  /* whether a file names the ref or the path, rather than an option */

    /* The last two fields are NULL unless an earlier run or a submission has pinned the source. */
    char *commit;   /* the commit that `ref` named at that time */
    char *snapshot; /* an archive of the ref or the folder, named by its SHA-256 */
} SourceSettings;

typedef struct {
    char *name;
    SourceSettings source;
    GPtrArray *make; /* more arguments for make */
} ExtensionSettings;

typedef enum {
    BUILD_MAKE,
    BUILD_MESON,
} BuildSystem;

typedef struct {
    Position at;
    SourceSettings source;
    BuildSystem system;
    GPtrArray *configure;  /* the arguments of configure, or of `meson setup` */
    char *cflags;          /* the user's compiler flags, or NULL */
    GPtrArray *extensions; /* ExtensionSettings */
    json_t *recorded;      /* this build in the builds.json of an earlier run, or NULL */
} BuildSettings;

/* Returns NULL if there is no `build`. A level may give only some keys, and the top the rest. */
BuildSettings *build_settings_read(Fields *parent);
void build_settings_free(BuildSettings *build);
/* Refuses a variant's whole `build` if a source is unclear, or an option is the other system's. */
bool build_settings_check(const BuildSettings *build, GError **error);

/* Tells whether PostgreSQL is compiled. If not, the extensions are for an installed server. */
bool build_compiles_server(const BuildSettings *build);
