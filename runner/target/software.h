/*
 * Identifies the files that decide what a trial measures, on a target where a person or an upgrade
 * can replace them. They are the server with its modules, extensions and libraries, pgbench with
 * its own, and the programs and scripts that a workload's commands run. A list of them has Pairs of
 * a name and a SHA-256.
 */
#pragma once

#include "target/target.h"

/* Returns the folder of the controller's PostgreSQL, for variants that name no other. */
char *controller_bindir(GError **error);
/* Returns the bindir of Debian's package of that major version, or NULL if it is not installed. */
char *controller_bindir_of(int version);

/* Returns the list for a variant, as the files are now. */
GPtrArray *software_read(Shell *shell, const PgPaths *paths, const Variant *variant,
                         GError **error);
/* Fails with ERROR_NOT_READY if the files are no longer as `system` lists them. */
bool software_check_unchanged(Shell *shell, const System *system, const Variant *variant,
                              GError **error);

typedef enum {
    SOFTWARE_INSTALLED, /* a part of PostgreSQL's installation */
    SOFTWARE_LINKED,    /* a library that the system's loader finds */
    SOFTWARE_NAMED,     /* a file whose path is in the matrix or a setup script */
} SoftwareKind;

SoftwareKind software_kind(const char *name);

/* Says how two lists differ, as "pgbench has changed; x.so is gone". Returns NULL if they do not.
 */
char *software_changes(const GPtrArray *before, const GPtrArray *after);
