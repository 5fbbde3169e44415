/* The temporary folders of one labrun process, and the journal that gets them removed. */
#pragma once

#include "base/journal.h"

typedef struct {
    Journal *journal;
    char *runtime; /* private, and short and plain enough for sockets: keys, libvirt's state */
    char *scratch; /* private, on the cache's disk: overlays and other large files */
} Workspace;

Workspace *workspace_open(GError **error);
/* Undoes everything in the journal. */
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* Random hexadecimal digits, at most 8. */
char *random_token(unsigned digits);
