/*
 * The folder of what builds keep for later ones: Debian packages named by their hash, libguestfs's
 * appliance, and logs.
 */
#pragma once

#include "base/file.h"

/* Makes the folder private, since it holds the user's own kernels, and logs that quote sources. */
bool package_cache_make(GError **error);
/* Waits for other builds, and locks the folder until the result is closed. -1 is a failure. */
Fd package_cache_lock(GError **error);

/* Returns the path of the package that has this hash. */
char *package_cache_file(const char *sha256);
/* Returns the path for a build's log. Here it outlives the workspace of a build that failed. */
char *package_cache_log(const char *name);
/* Copies the packages of a list from tree_build into `folder`, each as NAME.deb. */
bool package_cache_copy(const char *resolved, const char *folder, GError **error);

/*
 * Removes what no build has used for `idle_seconds` and no cached image needs, unless a build is
 * running. Returns the bytes freed.
 */
int64_t package_cache_prune(double idle_seconds);
