/* The temporary folders of one labrun process, and the journal that gets them removed. */
#pragma once

#include "base/journal.h"

typedef struct {
    Journal *journal;
    char *runtime; /* a private folder for keys and sockets, with a short and plain path */
    char *scratch; /* a private folder on the cache's disk, for overlays and other large files */
} Workspace;

Workspace *workspace_open(GError **error);
/* Undoes everything in the journal. */
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* Returns `digits` random hexadecimal digits, at most 8. */
char *random_token(unsigned digits);
