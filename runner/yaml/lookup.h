/* From the name of a matrix, recipe, cmdline or script to its file. */
#pragma once

#include "base/lab.h"

typedef enum {
    FILE_MATRIX,
    FILE_RECIPE,
    FILE_CMDLINE,
    FILE_SCRIPT,
    FILE_PATCH,
    FILE_HOST,
} FileKind;

/*
 * A word with a slash or the kind's extension is a path, relative to `base_folder`. A name is
 * looked up under the current folder, then the user's config folder, then among the shipped files.
 */
char *lookup_file(FileKind kind, const char *word, const char *base_folder, GError **error);

/* Every name that lookup_file would find. */
GPtrArray *lookup_names(FileKind kind);

/* The name that a file goes by: its own, less the folder and the extension. */
char *lookup_name_of(const char *path);
