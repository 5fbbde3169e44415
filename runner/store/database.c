#include "store/database.h"

bool database_execute(sqlite3 *database, const char *sql)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

bool database_ask(sqlite3 *database, const char *sql, int64_t *answer)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, &row, NULL) != SQLITE_OK ||
        sqlite3_step(row) != SQLITE_ROW)
        return false;
    *answer = sqlite3_column_int64(row, 0);
    return true;
}

bool database_check_version(const char *path, int64_t version, int last_version, GError **error)
{
    if (version < OLDEST_STORE_VERSION)
        return database_fail_foreign(path, error);
    return version <= last_version ||
           fail(error, ERROR_INPUT,
                "%s is from a newer labrun: its schema version is %" G_GINT64_FORMAT
                ", and this labrun reads up to version %d" HINT "upgrade labrun",
                path, version, last_version);
}

bool database_fail_foreign(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s is not a database of labrun's results" HINT
                "name the folder that a campaign wrote",
                path);
}

bool database_fail_damaged(const char *path, const char *cause, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s is damaged: %s" HINT
                "restore it from a copy; pgbench's own output is still in trials/",
                path, cause);
}

bool database_fail_to_read(sqlite3 *database, const char *path, GError **error)
{
    const int code = sqlite3_errcode(database);
    const char *cause = sqlite3_errmsg(database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return database_fail_damaged(path, cause, error);
    return fail(error, ERROR_NOT_READY,
                "cannot read %s: %s" HINT "check its permissions, and that nothing has it locked",
                path, cause);
}

bool database_fail_to_write(sqlite3 *database, const char *path, GError **error)
{
    error_set(error, ERROR_NOT_READY, "cannot write %s: %s", path, sqlite3_errmsg(database));
    const int code = sqlite3_errcode(database);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_append(error, HINT "is the disk full? `labrun clean --all` empties the cache");
    else if (code == SQLITE_BUSY)
        error_append(error, HINT "close the program that holds a transaction open on the database");
    else if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN)
        error_append(error, HINT "the file and its folder must be writable, on a disk with room");
    database_execute(database, "ROLLBACK");
    return false;
}
