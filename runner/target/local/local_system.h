/* Finds or builds the PostgreSQL that each variant runs on this machine, under --local. */
#pragma once

#include "target/builds.h"
#include "target/local/local_folders.h"

/* The name of the live data's folder, in a LocalHome's folder. */
#define LOCAL_LIVE "live"

/* Refuses a variant whose server is not installed. It starts nothing, so a dry run can call it. */
bool local_check_bindirs(const Plan *plan, GError **error);

/* Returns a table from each Variant to its System, which `home` and `builds` must outlive. */
GHashTable *local_systems_new(const Plan *plan, const LocalFolders *home, Builds *builds,
                              Shell *shell, GError **error);
