/* From a recipe to a raw filesystem, through the scripts in this folder. */
#pragma once

#include "base/workspace.h"
#include "config/recipe.h"

#define SCRIPT_ASSETS "runner/image"
#define GUEST_ASSETS "images/guest"

/* What apt is asked for: what every guest needs, then what the recipe names. */
GPtrArray *tree_packages(const Recipe *recipe);

/* The start of a command that runs as root of private namespaces, whoever the user is. */
GPtrArray *tree_sandbox(void);

/*
 * Writes the filesystem to `raw_disk`, and returns a line for each package in it:
 * "name version architecture sha256". The caller holds the pool's lock.
 */
char *tree_build(const Recipe *recipe, const Workspace *workspace, const char *raw_disk,
                 const char *log, GError **error);
