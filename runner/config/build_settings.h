/* The key `build`: a PostgreSQL to compile, in place of the image's own. */
#pragma once

#include "yaml/fields.h"

typedef struct {
    Position at;
    char *git; /* a URL, or an absolute path */
    char *ref;
    char *source;         /* the absolute path of a tarball or a folder */
    GPtrArray *patches;   /* paths, in the order in which they apply */
    GPtrArray *configure; /* its arguments */
    char *cflags;         /* may be NULL */

    /* Where an earlier run, or a submission, has fixed the source. Else NULL. */
    char *commit;   /* what `ref` was then */
    char *snapshot; /* an archive of the ref or the folder, named by its SHA-256 */
} BuildSettings;

/* NULL where there is no `build`. A level may give a part, which the top completes. */
BuildSettings *build_settings_read(Fields *parent);
void build_settings_free(BuildSettings *build);

/* Refuses a variant's whole `build` unless it names exactly one source. */
bool build_settings_check(const BuildSettings *build, GError **error);
/* What the compiler is given: the user's flags after the -O2 that they would else displace. */
char *build_settings_cflags(const BuildSettings *build);
/* The arguments of configure and the compiler's flags, on one line. */
char *build_settings_flags(const BuildSettings *build);
