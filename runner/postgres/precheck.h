/*
 * Finds the settings and scripts that PostgreSQL will refuse, before anything is built or booted.
 *
 * Only what is sure to fail is a mistake. A server that is yet to be built, or that cannot be
 * asked, judges for itself during preparation.
 */
#pragma once

#include "plan/plan.h"
#include "shell/shell.h"

/*
 * Asks each variant's own postgres and the baseline's pgbench, and starts no server. `shell` is
 * NULL for the controller. `bindir` serves the variants that name none, and may be NULL.
 */
void precheck_installed(const Plan *plan, Shell *shell, const char *bindir, Mistakes *mistakes);

/*
 * For VMs: goes by the version of each image's packages. The pgbench in the controller's `bindir`,
 * which may be NULL, reads the scripts unless it is older than the image's.
 */
void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes);
