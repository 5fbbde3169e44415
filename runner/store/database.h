/* What the store's files share: small calls to SQLite, and the words for its failures. */
#pragma once

#include "store/tables.h"

#define JOURNAL_SUFFIX "-journal"
#define COUNT_ORPHANS "SELECT count(*) FROM pragma_foreign_key_check"
#define ORPHANS_FOUND "some rows refer to others that are gone"

bool database_execute(sqlite3 *database, const char *sql);
/* For a query that answers with one number. */
bool database_ask(sqlite3 *database, const char *sql, int64_t *answer);

/* Refuses a version that never existed, or is past `last_version`. */
bool database_check_version(const char *path, int64_t version, int last_version, GError **error);

/* These set an error, and return false. Those that take a database report its last error. */
bool database_fail_foreign(const char *path, GError **error);
bool database_fail_damaged(const char *path, const char *cause, GError **error);
bool database_fail_to_read(sqlite3 *database, const char *path, GError **error);
/* Also rolls back. */
bool database_fail_to_write(sqlite3 *database, const char *path, GError **error);
