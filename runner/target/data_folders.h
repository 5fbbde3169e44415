/* Keeps data sets as plain folders behind a shell, for a target that cannot plug in disks. */
#pragma once

#include "target/target.h"

/* The system's datadir is the folder of this name in `live`. */
#define LIVE_CLUSTER "data"

/* The folders of one instance, on a machine whose instances share a kernel. */
typedef struct {
    char *live;
    char *cluster; /* the data directory, in `live` */
    char *rundir;
} InstanceFolders;

/* Derives an instance's folders from the `live` and the `rundir` of the first instance. */
InstanceFolders instance_folders(const char *live, const char *rundir, Instance instance);
void instance_folders_clear(InstanceFolders *folders);

typedef struct {
    Shell *shell;
    const char *sets; /* the cache, which has a folder for each key */
    const char *live; /* the folder for the current copy, which may be emptied at any time */
    const char *user;
} DataFolders;

/* These functions implement claim_data, blank_data, keep_data and fresh_data of target.h. */
bool data_folders_claim(const DataFolders *folders, const char *key, bool *exists, GError **error);
bool data_folders_blank(const DataFolders *folders, int64_t data_bytes, GError **error);
bool data_folders_keep(const DataFolders *folders, const char *key, GError **error);
bool data_folders_fresh(const DataFolders *folders, const char *key, GError **error);
