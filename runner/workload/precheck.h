/*
 * Finds the settings and workloads that PostgreSQL will refuse, before anything is built or booted.
 *
 * Only what is sure to fail is a mistake. A server that is yet to be built, or that cannot be
 * asked, judges for itself during preparation.
 */
#pragma once

#include "postgres/connection.h"
#include "target/target.h"

/*
 * Asks each variant's own postgres about its settings, and the baseline's programs about the
 * workloads. `shell` is NULL for the controller. `bindir` serves the variants that name none, and
 * may be NULL.
 */
void precheck_installed(const Plan *plan, Shell *shell, const char *bindir, Mistakes *mistakes);

/* Asks the pgbouncer behind `shell` for its version. Returns false if it is needed and missing. */
bool precheck_pooler(const Plan *plan, Shell *shell, Mistakes *mistakes);

/*
 * Judges for images, whose programs cannot be asked yet. It asks the controller's programs of the
 * same major version, and recalls what an image's server has said before. Drivers may also ask the
 * programs in the controller's `bindir`, which may be NULL.
 */
void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes);
/* Asks a variant's running server for its settings, if precheck_packaged can use them later. */
bool precheck_remember_settings(const Variant *variant, const System *system, PGconn *connection,
                                GError **error);
