/* The images and data sets that campaigns leave on hosts, and their pruning. */
#pragma once

#include "config/host_file.h"

/* Notes on the controller that a campaign may leave something on this host. */
bool host_cache_remember(const HostSettings *host, GError **error);
/* Returns the files that declare such hosts. A file that is gone is forgotten. */
GPtrArray *host_cache_host_files(void);

/*
 * Removes what no campaign has used for `idle_seconds`, or everything if that is negative. It
 * refuses a host that a campaign holds.
 */
bool host_cache_prune(const HostSettings *host, double idle_seconds, int64_t *freed_bytes,
                      GError **error);
