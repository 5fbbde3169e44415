/* The private header of store/: small calls to SQLite, its failures, checksums and snapshots. */
#pragma once

#include "store/tables.h"

#define SQLITE_JOURNAL_SUFFIX "-journal"
#define COUNT_ORPHANS "SELECT count(*) FROM pragma_foreign_key_check"
#define ORPHANS_FOUND "some rows refer to others that are gone"

bool database_execute(sqlite3 *database, const char *sql);
/* Runs a query that answers with one number. */
bool database_ask(sqlite3 *database, const char *sql, int64_t *answer);

/* Refuses a schema version that was never released, or is newer than `last_version`. */
bool database_check_version(const char *path, int64_t version, int last_version, GError **error);

/* These functions set an error and return false. With a database, they quote its last error. */
bool database_fail_foreign(const char *path, GError **error);
bool database_fail_damaged(const char *path, const char *cause, GError **error);
bool database_fail_to_read(sqlite3 *database, const char *path, GError **error);
/* A failure to write also rolls the open transaction back. */
bool database_fail_to_write(sqlite3 *database, const char *path, GError **error);

/*
 * Adds to `campaign` the rows that came after those in `last_ids`, a table that starts empty and
 * that this function keeps. `folder` is the results folder.
 */
bool database_read_new_rows(sqlite3 *database, const char *path, const char *folder,
                            GHashTable *last_ids, CampaignRecord *campaign, GError **error);

/* Extends the checksums over the new rows. Call it in the transaction that adds those rows. */
bool checksums_update(sqlite3 *database);
/* Fails if a table no longer matches its checksum. A database of schema 2 has no checksums. */
bool checksums_verify(sqlite3 *database, const char *path, GError **error);

/*
 * Copies a database into memory, as of its last commit. This changes no file, and locks only
 * briefly. It refuses a database that is foreign, damaged or newer than `last_version`.
 */
sqlite3 *snapshot_take(const char *path, int last_version, GError **error);
