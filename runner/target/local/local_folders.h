/* Chooses the user who runs a server on this machine, and makes folders for that user. */
#pragma once

#include "base/workspace.h"

typedef struct {
    char *user;
    char *folder; /* the folder for software and the live data */
    char *rundir; /* labrun's own folder, through which the user may only pass */
} LocalFolders;

/* The folders last as long as the workspace. */
bool local_folders_make(LocalFolders *home, Workspace *workspace, GError **error);
void local_folders_clear(LocalFolders *home);
