/*
 * One pgbench for all variants. Where variants run different installations of PostgreSQL, they all
 * use the baseline's pgbench, so that a difference between clients is not taken for the server's.
 *
 * `systems` maps each Variant of the plan to a target's own struct, which starts with a System.
 */
#pragma once

#include "target/target.h"

/*
 * A VM or a host runs a copy of that pgbench, with its libraries and their loader. The first script
 * makes the copy. It reads the second script, which starts the copy, from its standard input.
 */
#define COPY_PGBENCH_SCRIPT "images/postgres/carry-pgbench.sh"
#define START_PGBENCH_SCRIPT "images/postgres/pgbench.sh"
#define PGBENCH_COPY_FOLDER "/opt/labrun/client"
#define PGBENCH_COPY PGBENCH_COPY_FOLDER "/pgbench"

typedef enum {
    ROOT_IS_COMMON,    /* all systems see the same files, as on one machine */
    ROOT_IS_PER_SYSTEM /* each system has a root filesystem of its own, as images do */
} RootFilesystem;

/*
 * Sets `client` to the baseline's system in each system that has another installation. Returns
 * whether there is any such system, in which case the target goes on to pgbench_share.
 */
bool pgbench_assign_clients(const Plan *plan, GHashTable *systems, RootFilesystem root);

/*
 * Makes every system run the pgbench at `path`, which must outlive them. The baseline runs it too,
 * so that pgbench starts in the same way for all.
 */
void pgbench_share(const Plan *plan, GHashTable *systems, const char *path);
