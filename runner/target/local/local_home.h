/* Who runs a server on this machine, and the temporary folders that this user can reach. */
#pragma once

#include "base/workspace.h"

typedef struct {
    char *user;
    char *folder; /* for software and the live data */
    char *rundir; /* labrun's own; the user may only pass through */
} LocalHome;

/* The folders last as long as the workspace. */
bool local_home_make(LocalHome *home, Workspace *workspace, GError **error);
void local_home_clear(LocalHome *home);
