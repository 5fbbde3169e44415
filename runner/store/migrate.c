#include "store/migrate.h"

#include "base/asset.h"
#include "base/text.h"
#include "store/database.h"

GPtrArray *migration_steps(void)
{
    GPtrArray *steps = list_new(g_free);
    for (int version = OLDEST_STORE_VERSION + 1; version <= STORE_VERSION; version++) {
        g_autofree char *file = g_strdup_printf("runner/store/migrate-to-%d.sql", version);
        strings_add(steps, "%s", asset_text(file));
    }
    return steps;
}

int migration_last_version(const GPtrArray *steps)
{
    return OLDEST_STORE_VERSION + (int)steps->len;
}

/* A step that committed would leave the database between two versions. */
static int deny_transactions(void *data G_GNUC_UNUSED, int action, const char *a G_GNUC_UNUSED,
                             const char *b G_GNUC_UNUSED, const char *c G_GNUC_UNUSED,
                             const char *d G_GNUC_UNUSED)
{
    return action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

static bool run_step(sqlite3 *database, const char *path, const char *step, int version,
                     GError **error)
{
    g_autofree char *sql = g_strdup_printf("%s\n; PRAGMA user_version = %d", step, version);
    sqlite3_set_authorizer(database, deny_transactions, NULL);
    const bool ran = database_execute(database, sql);
    sqlite3_set_authorizer(database, NULL, NULL);

    const int code = sqlite3_errcode(database);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        return database_fail_to_write(database, path, error);
    int64_t orphans = 0;
    if (ran && database_ask(database, COUNT_ORPHANS, &orphans) && orphans == 0)
        return true;
    return fail(error, ERROR_INPUT,
                "cannot bring %s to schema version %d: %s" HINT
                "the file is unchanged, so the labrun that wrote it still reads it",
                path, version, orphans ? ORPHANS_FOUND : sqlite3_errmsg(database));
}

static bool run_missing_steps(sqlite3 *database, const char *path, const GPtrArray *steps,
                              GError **error)
{
    int64_t version;
    if (!database_ask(database, "PRAGMA user_version", &version))
        return database_fail_to_read(database, path, error);
    if (!database_check_version(path, version, migration_last_version(steps), error))
        return false;
    for (int from = (int)version; from < migration_last_version(steps); from++)
        if (!run_step(database, path, steps->pdata[from - OLDEST_STORE_VERSION], from + 1, error))
            return false;
    /* A step may change any row. store_read has verified the checksums that are replaced here. */
    return version == migration_last_version(steps) ||
           (database_execute(database, "DELETE FROM checksums") && checksums_update(database)) ||
           database_fail_to_write(database, path, error);
}

bool migrate(sqlite3 *database, const char *path, const GPtrArray *steps, GError **error)
{
    if (!database_execute(database, "PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE"))
        return database_fail_to_write(database, path, error);
    if (!run_missing_steps(database, path, steps, error)) {
        database_execute(database, "ROLLBACK");
        return false;
    }
    return database_execute(database, "COMMIT; PRAGMA foreign_keys = ON") ||
           database_fail_to_write(database, path, error);
}
