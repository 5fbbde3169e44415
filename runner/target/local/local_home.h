/* Chooses the user who runs a server on this machine, and makes folders that this user can reach.
 */
#pragma once

#include "base/workspace.h"

typedef struct {
    char *user;
    char *folder; /* the folder for software and the live data */
    char *rundir; /* labrun's own folder, through which the user may only pass */
} LocalHome;

/* The folders last as long as the workspace. */
bool local_home_make(LocalHome *home, Workspace *workspace, GError **error);
void local_home_clear(LocalHome *home);
