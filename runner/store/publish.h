/* How a new database reaches the disk. */
#pragma once

#include "store/tables.h"

/*
 * Saves a database that is in memory as `path`, which it never replaces. After a kill or a power
 * cut the file is absent or whole; and if it is there, so is all that its folder held before.
 */
bool publish_database(sqlite3 *database, const char *path, GError **error);
