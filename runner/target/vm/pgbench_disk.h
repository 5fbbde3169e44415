/* A cached disk with one system's pgbench, its libraries and their loader: it runs in any guest. */
#pragma once

#include "target/vm/guest.h"

#define PGBENCH_MOUNT "/opt/labrun/client"
#define CARRIED_PGBENCH PGBENCH_MOUNT "/pgbench"

/* The entry is empty unless the pgbench of this system has been taken before. */
CacheEntry *pgbench_disk_open(const System *system, GError **error);
/* Fills and publishes an empty one, from a guest that runs that system. */
bool pgbench_disk_fill(CacheEntry *entry, const System *system, Guest *guest, const char *scratch,
                       GError **error);
bool pgbench_disk_mount(const CacheEntry *entry, Guest *guest, GError **error);
