/* The PostgreSQL that a variant runs on this machine: installed already, or built for it. */
#pragma once

#include "pgbuild/source.h"
#include "target/local/local_home.h"
#include "target/target.h"

typedef struct {
    System system;
    GPtrArray *strings; /* those that `system` points at */
    GPtrArray *software;
} LocalSystem;

/* Where a LocalHome's folder has the live data. */
#define LOCAL_LIVE "live"

/* For a run that starts nothing: refuses a variant whose server is not installed. */
bool local_check_bindirs(const Plan *plan, GError **error);

/* The folder of the PostgreSQL that a variant runs unless it names another. */
char *local_default_bindir(GError **error);

LocalSystem *local_system_new(const Variant *variant, const LocalHome *home, Sources *sources,
                              const char *scratch, GError **error);
/* Has it run the pgbench of `client`, which may be itself. */
bool local_system_use_pgbench(LocalSystem *local, const LocalSystem *client, GError **error);
/* Once its pgbench is chosen. */
bool local_system_list_software(LocalSystem *local, Shell *shell, const Variant *variant,
                                const Matrix *matrix, GError **error);
void local_system_free(LocalSystem *local);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LocalSystem, local_system_free)
