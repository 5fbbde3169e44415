/*
 * A cached disk with the baseline's pgbench, its libraries and their loader. Any guest can mount
 * the disk and run that pgbench, whatever its own image holds.
 */
#pragma once

#include "target/shared_pgbench.h"
#include "target/vm/guest.h"

/* Opens the disk's cache entry, which is empty unless this system's pgbench was copied before. */
CacheEntry *pgbench_disk_open(const System *system, GError **error);
/* Fills an empty entry from a guest that runs that system, and publishes it. */
bool pgbench_disk_fill(CacheEntry *entry, const System *system, Guest *guest, const char *scratch,
                       GError **error);
/* Mounts the disk in a guest, which then has PGBENCH_COPY. */
bool pgbench_disk_mount(const CacheEntry *entry, Guest *guest, GError **error);
