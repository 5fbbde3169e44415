/* The files of a postgresql.conf: following its includes, and copying them all into the results. */
#pragma once

#include "config/conf_syntax.h"

#define AUTO_CONF_FILE "postgresql.auto.conf"

typedef struct {
    const char *path; /* interned, since the positions of settings refer to it */
    char *text;
    GArray *entries; /* ConfEntry */
    /* For each entry, the list of the ConfFiles that it includes. Most such lists are empty. */
    GPtrArray *included;
} ConfFile;

/* Reads a file with all that it includes, by the server's rules. */
ConfFile *conf_file_read(const char *path, GError **error);
void conf_file_free(ConfFile *file);

/* Adds the paths of the file and of all that it includes, each once. */
void conf_file_add_paths(const ConfFile *file, GPtrArray *paths);

/*
 * Copies the file into `folder`, and what it includes into folders below. The copies include each
 * other and nothing else, and each setting stays on the line where it was.
 */
bool conf_file_save(const ConfFile *file, const char *folder, GError **error);
