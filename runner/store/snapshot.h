/* A private copy of a database, in memory. Taking it changes no file, and locks only briefly. */
#pragma once

#include "store/tables.h"

/* As of the last commit. Refuses one that is foreign, damaged or newer than `last_version`. */
sqlite3 *snapshot_take(const char *path, int last_version, GError **error);
