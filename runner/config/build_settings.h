/* The key `build`: a PostgreSQL to compile, in place of the image's own. */
#pragma once

#include "yaml/fields.h"

typedef struct {
    Position at;
    char *git; /* a URL, or an absolute path */
    char *ref;
    char *source;         /* the absolute path of a tarball or a folder */
    GPtrArray *patches;   /* paths, in the order in which they apply */
    GPtrArray *configure; /* configure's arguments */
    char *cflags;         /* the user's compiler flags, or NULL */

    /* The last two fields are NULL unless an earlier run or a submission has pinned the source. */
    char *commit;   /* the commit that `ref` named at that time */
    char *snapshot; /* an archive of the ref or the folder, named by its SHA-256 */
} BuildSettings;

/* Returns NULL if there is no `build`. A level may give only some keys, and the top the rest. */
BuildSettings *build_settings_read(Fields *parent);
void build_settings_free(BuildSettings *build);

/* Refuses a variant's whole `build` unless it names exactly one source. */
bool build_settings_check(const BuildSettings *build, GError **error);
/* Returns the compiler's flags. -O2 comes first, since configure omits it once CFLAGS is set. */
char *build_settings_cflags(const BuildSettings *build);
/* Returns the arguments of configure and the compiler's flags, on one line. */
char *build_settings_flags(const BuildSettings *build);
