/*
 * Migration brings a database from an older schema to the present one. To make version N, change
 * schema.sql and STORE_VERSION, write the step migrate-to-N.sql beside this file, and add a fixture
 * to tests/fixtures.
 *
 * A step runs inside a transaction and with foreign keys off, so that it can rebuild a table.
 */
#pragma once

#include "store/store.h"
#include "store/tables.h"

/* Returns the SQL of each step, in order. The first step starts from OLDEST_STORE_VERSION. */
GPtrArray *migration_steps(void);
int migration_last_version(const GPtrArray *steps);

/* Runs the steps that a database lacks: all of them, or none. `path` names it in errors. */
bool migrate(sqlite3 *database, const char *path, const GPtrArray *steps, GError **error);

/* These versions of store_read and store_reopen let a test supply its own steps. */
CampaignRecord *store_read_through(const char *folder, const GPtrArray *steps, GError **error);
Store *store_reopen_through(const char *folder, const GPtrArray *steps, GError **error);
