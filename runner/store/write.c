#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "store/tables.h"

struct Store {
    sqlite3 *database;
    char *path;
};

static bool execute(Store *store, const char *sql)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static int bind_field(sqlite3_stmt *insert, int place, ColumnType type, const void *field)
{
    switch (type) {
    case COLUMN_TEXT:
        return sqlite3_bind_text(insert, place, *(char *const *)field, -1, SQLITE_STATIC);
    case COLUMN_INT:
        return sqlite3_bind_int(insert, place, *(const int *)field);
    case COLUMN_INT64:
        return sqlite3_bind_int64(insert, place, *(const int64_t *)field);
    case COLUMN_REAL:
        return sqlite3_bind_double(insert, place, *(const double *)field);
    case COLUMN_BOOL:
        return sqlite3_bind_int(insert, place, *(const bool *)field);
    case COLUMN_STATUS:
        return sqlite3_bind_text(insert, place, trial_status_name(*(const TrialStatus *)field), -1,
                                 SQLITE_STATIC);
    }
    g_assert_not_reached();
}

static bool insert_row(Store *store, const Table *table, int64_t owner_id, const void *record)
{
    g_autofree char *names = table_column_names(table);
    g_autoptr(GString) sql = g_string_new(NULL);
    /* The campaign has no owner, and takes that id as its own. */
    g_string_printf(sql, "INSERT INTO %s (%s, %s) VALUES (?", table->name,
                    table->owner_column ?: "id", names);
    for (const Column *column = table->columns; column->name; column++)
        g_string_append(sql, ", ?");
    g_string_append(sql, ")");

    g_autoptr(sqlite3_stmt) insert = NULL;
    int place = 1;
    if (sqlite3_prepare_v2(store->database, sql->str, -1, &insert, NULL) != SQLITE_OK ||
        sqlite3_bind_int64(insert, place++, owner_id) != SQLITE_OK)
        return false;
    for (const Column *column = table->columns; column->name; column++)
        if (bind_field(insert, place++, column->type, (const char *)record + column->offset) !=
            SQLITE_OK)
            return false;
    return sqlite3_step(insert) == SQLITE_DONE;
}

/* Inserts a record and all that it owns. */
static bool insert_tree(Store *store, const Table *table, int64_t owner_id, const void *record)
{
    if (!insert_row(store, table, owner_id, record))
        return false;

    const int64_t id = sqlite3_last_insert_rowid(store->database);
    for (const Table *const *child = table->children; child && *child; child++) {
        const GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, record, (*child)->list_offset);
        for (unsigned i = 0; i < list->len; i++)
            if (!insert_tree(store, *child, id,
                             (*child)->holds_strings ? &list->pdata[i] : list->pdata[i]))
                return false;
    }
    return true;
}

/* Reports SQLite's last error, and rolls back. */
static bool fail_to_write(Store *store, GError **error)
{
    error_set(error, ERROR_NOT_READY, "cannot write %s: %s", store->path,
              sqlite3_errmsg(store->database));
    const int code = sqlite3_errcode(store->database);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_append(error, HINT "is the disk full? `labrun clean --all` empties the cache");
    else if (code == SQLITE_BUSY)
        error_append(error, HINT "close the program that holds a transaction open on it");
    execute(store, "ROLLBACK");
    return false;
}

static bool claim_file(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return fail(error, ERROR_INPUT,
                    "%s exists, and results are never overwritten" HINT "choose another --out",
                    path);
    return fd >= 0 || fail_errno(error, "create", path);
}

static Store *store_new(const char *folder)
{
    Store *store = g_new0(Store, 1);
    g_autofree char *path = path_join(folder, STORE_FILE);
    /* Absolute, or SQLite would take a folder called "file:x" for a URI. */
    store->path = g_canonicalize_filename(path, NULL);
    return store;
}

static bool open_and_begin(Store *store)
{
    return sqlite3_open_v2(store->path, &store->database, SQLITE_OPEN_READWRITE, NULL) ==
               SQLITE_OK &&
           sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS) == SQLITE_OK &&
           execute(store, "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE");
}

Store *store_create(const char *folder, const CampaignRecord *campaign, GError **error)
{
    g_autoptr(Store) store = store_new(folder);
    if (!claim_file(store->path, error))
        return NULL;

    if (!open_and_begin(store) || !execute(store, asset_text("runner/store/schema.sql")) ||
        !insert_tree(store, &campaign_table, CAMPAIGN_ID, campaign) || !execute(store, "COMMIT")) {
        fail_to_write(store, error);
        unlink(store->path);
        return NULL;
    }
    return g_steal_pointer(&store);
}

Store *store_reopen(const char *folder, GError **error)
{
    g_autoptr(Store) store = store_new(folder);
    if (open_and_begin(store) && execute(store, "COMMIT"))
        return g_steal_pointer(&store);
    fail_to_write(store, error);
    return NULL;
}

bool store_add_trial(Store *store, const TrialRecord *trial, GError **error)
{
    if (!execute(store, "BEGIN IMMEDIATE") ||
        !insert_tree(store, &trials_table, CAMPAIGN_ID, trial) || !execute(store, "COMMIT"))
        return fail_to_write(store, error);
    return true;
}

bool store_set_report_warnings(const char *folder, const GPtrArray *warnings, GError **error)
{
    g_autoptr(Store) store = store_new(folder);
    if (!open_and_begin(store) || !execute(store, "DELETE FROM report_warnings"))
        return fail_to_write(store, error);
    for (unsigned i = 0; i < warnings->len; i++)
        if (!insert_row(store, &report_warnings_table, CAMPAIGN_ID, &warnings->pdata[i]))
            return fail_to_write(store, error);
    return execute(store, "COMMIT") || fail_to_write(store, error);
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    g_free(store->path);
    g_free(store);
}
