/* What builds keep for later ones: packages, named by their hash, and libguestfs's appliance. */
#pragma once

#include "base/file.h"

/* Makes its folder, and private: it holds the user's own kernels, and logs that quote sources. */
bool package_cache_make(GError **error);
/* Waits for other builds. The pool is the caller's until it closes the result; -1 on failure. */
Fd package_cache_lock(GError **error);
/*
 * Removes what no build has used for `idle_seconds` and no cached image holds, unless a build
 * runs. Returns the bytes freed.
 */
int64_t package_cache_prune(double idle_seconds);
