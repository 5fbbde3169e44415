/*
 * Checksums of the stored rows. SQLite checks its own structure, but not a byte inside a value.
 *
 * Rows are only ever added, so a commit extends each table's CRC-32 by its new rows alone. The
 * checksums cover values and not pages, so they outlast VACUUM and a dump.
 */
#pragma once

#include "store/tables.h"

/* Extends the checksums over the rows that were added. Call it in the transaction that adds them.
 */
bool checksums_update(sqlite3 *database);
/* Fails if a table no longer matches its checksum. Before schema 3 there are none to match. */
bool checksums_verify(sqlite3 *database, const char *path, GError **error);
