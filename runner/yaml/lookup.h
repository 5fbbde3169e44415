/* Finds the file of a matrix, recipe, cmdline, script, patch, host or postgresql.conf by its name.
 */
#pragma once

#include "base/lab.h"

typedef enum {
    FILE_MATRIX,
    FILE_RECIPE,
    FILE_CMDLINE,
    FILE_SCRIPT,
    FILE_PATCH,
    FILE_HOST,
    FILE_CONF,
} FileKind;

/*
 * Returns the path of a file. A word with a slash or with the kind's extension is a path, relative
 * to `base_folder`. Any other word is a name, which is looked up under the current folder, then in
 * the user's config folder, and then among the files that come with labrun.
 */
char *lookup_file(FileKind kind, const char *word, const char *base_folder, GError **error);

/* Returns every name that lookup_file() would find. */
GPtrArray *lookup_names(FileKind kind);

/* Returns the name by which a file is looked up: its path without folder and extension. */
char *lookup_name_of(const char *path);
