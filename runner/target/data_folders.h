/* Data sets as plain folders behind a shell: a target's data operations, where it has no disks. */
#pragma once

#include "shell/shell.h"

/* The site's datadir is this folder of `live`. */
#define LIVE_CLUSTER "data"

typedef struct {
    Shell *shell;
    const char *sets; /* the cache: a folder for each key */
    const char *live; /* emptied at will; on the filesystem of `sets` */
    const char *user;
} DataFolders;

/* These are claim_data, blank_data, keep_data and fresh_data of target.h. */
bool data_folders_claim(const DataFolders *folders, const char *key, bool *exists, GError **error);
bool data_folders_blank(const DataFolders *folders, int64_t data_bytes, GError **error);
bool data_folders_keep(const DataFolders *folders, const char *key, GError **error);
bool data_folders_fresh(const DataFolders *folders, const char *key, GError **error);
