/* Creates a database, and adds records to it. */
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "base/wait.h"
#include "store/database.h"
#include "store/migrate.h"

/* A person may leave a transaction open overnight, and that must not end a campaign. */
#define LOCKED_SECONDS (24 * 3600.0)
#define QUIET_SECONDS 2.0

struct Store {
    sqlite3 *database;
    char *path;
    char *original; /* the file in the results, if `path` is a working copy; else NULL */
    Wait lock_wait;
    bool wait_is_announced;
    CampaignRecord *followed; /* what store_follow has read, or NULL */
    GHashTable *last_ids;     /* how far it has read each table */
};

static int bind_field(sqlite3_stmt *insert, int place, const Column *column, const void *record)
{
    const void *field = (const char *)record + column->offset;
    switch (column->type) {
    case COLUMN_TEXT:
        if (column->without_secrets)
            return sqlite3_bind_text(
                insert, place, column->without_secrets(record, *(char *const *)field), -1, g_free);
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
    case COLUMN_CAUSE:
        return sqlite3_bind_text(insert, place, failure_cause_name(*(const FailureCause *)field),
                                 -1, SQLITE_STATIC);
    case COLUMN_STOP_REASON:
        return sqlite3_bind_text(insert, place, stop_reason_name(*(const StopReason *)field), -1,
                                 SQLITE_STATIC);
    case COLUMN_BETTER:
        return sqlite3_bind_text(insert, place, better_name(*(const Better *)field), -1,
                                 SQLITE_STATIC);
    }
    g_assert_not_reached();
}

static bool insert_row(sqlite3 *database, const Table *table, int64_t owner_id, const void *record)
{
    g_autofree char *names = table_column_names(table);
    g_autoptr(GString) sql = g_string_new(NULL);
    /* The campaign has no owner, so `owner_id` becomes its own id. */
    g_string_printf(sql, "INSERT INTO %s (%s, %s) VALUES (?", table->name,
                    table->owner_column ?: "id", names);
    for (const Column *column = table->columns; column->name; column++)
        g_string_append(sql, ", ?");
    g_string_append(sql, ")");

    g_autoptr(sqlite3_stmt) insert = NULL;
    int place = 1;
    if (sqlite3_prepare_v2(database, sql->str, -1, &insert, NULL) != SQLITE_OK ||
        sqlite3_bind_int64(insert, place++, owner_id) != SQLITE_OK)
        return false;
    for (const Column *column = table->columns; column->name; column++)
        if (bind_field(insert, place++, column, record) != SQLITE_OK)
            return false;
    return sqlite3_step(insert) == SQLITE_DONE;
}

/* Inserts a record and all that it owns. */
static bool insert_tree(sqlite3 *database, const Table *table, int64_t owner_id, const void *record)
{
    if (!insert_row(database, table, owner_id, record))
        return false;

    const int64_t id = sqlite3_last_insert_rowid(database);
    for (const Table *const *child = table->children; child && *child; child++) {
        const GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, record, (*child)->list_offset);
        for (unsigned i = 0; i < list->len; i++)
            if (!insert_tree(database, *child, id,
                             (*child)->holds_strings ? &list->pdata[i] : list->pdata[i]))
                return false;
    }
    return true;
}

static bool execute(Store *store, const char *sql)
{
    return database_execute(store->database, sql);
}

static bool fail_to_write(Store *store, GError **error)
{
    return database_fail_to_write(store->database, store->path, error);
}

/* A signal does not end the first moments of the wait, so that an interrupted trial is stored. */
static int await_lock(void *data, int tries)
{
    Store *store = data;
    if (tries == 0) {
        store->lock_wait = wait_for(QUIET_SECONDS);
        store->wait_is_announced = false;
    }
    if (!store->wait_is_announced) {
        if (wait_more_regardless(&store->lock_wait))
            return true;
        say("waiting for the program that holds a transaction open on %s", store->path);
        store->lock_wait = wait_for(LOCKED_SECONDS);
        store->wait_is_announced = true;
    }
    return wait_more(&store->lock_wait, "the lock", NULL);
}

/* SQLite's locks and journal cannot be trusted on a network filesystem, but a rename can. */
static bool move_to_node(Store *store, GError **error)
{
    g_autofree char *node = cache_node_folder();
    g_autofree char *journal = g_strconcat(store->path, SQLITE_JOURNAL_SUFFIX, NULL);
    /* A journal is part of its database until SQLite has played it back. */
    if (!node || file_exists(journal))
        return true;
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, store->path, -1);
    store->original = store->path;
    store->path = g_strdup_printf("%s/live-%s.sqlite", node, name);
    g_autofree char *stale_journal = g_strconcat(store->path, SQLITE_JOURNAL_SUFFIX, NULL);
    return folder_make(node, error) && tree_remove(stale_journal, error) &&
           file_copy(store->original, store->path, error);
}

static bool commit(Store *store, GError **error)
{
    if (!checksums_update(store->database) || !execute(store, "COMMIT"))
        return fail_to_write(store, error);
    if (!store->original)
        return true;
    g_autoptr(GMappedFile) live = g_mapped_file_new(store->path, false, error);
    if (!live)
        return error_reclassify(error, ERROR_NOT_READY);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(live);
    return file_write_bytes(store->original, bytes, 0666, error);
}

Store *store_reopen_through(const char *folder, const GPtrArray *steps, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    g_autofree char *path = path_join(folder, STORE_FILE);
    /* The path must be absolute, or SQLite would take a folder called "file:x" for a URI. */
    store->path = g_canonicalize_filename(path, NULL);
    if (!move_to_node(store, error))
        return NULL;
    /* EXTRA also syncs the folder once the journal is gone, which is what makes a commit last. */
    if (sqlite3_open_v2(store->path, &store->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
        sqlite3_busy_handler(store->database, await_lock, store) != SQLITE_OK ||
        !execute(store, "PRAGMA synchronous = EXTRA")) {
        fail_to_write(store, error);
        return NULL;
    }
    return migrate(store->database, store->path, steps, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_reopen(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) steps = migration_steps();
    return store_reopen_through(folder, steps, error);
}

static bool fail_exists(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s exists, and results are never overwritten" HINT "choose another --out", path);
}

static bool save_pages(sqlite3 *database, const char *path, GError **error)
{
    sqlite3_int64 size = 0;
    unsigned char *pages = sqlite3_serialize(database, "main", &size, 0);
    if (!pages)
        return database_fail_to_write(database, path, error);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(pages, size, sqlite3_free, pages);
    return file_write_bytes(path, bytes, 0666, error);
}

/* Syncing the whole filesystem also saves the folder's own name, and any new parent folders. */
static bool sync_filesystem(const char *folder, GError **error)
{
    g_auto(Fd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && syncfs(fd) == 0) || fail_errno(error, "sync", folder);
}

static bool give_name(const char *draft, const char *path, GError **error)
{
    /* NFS lacks RENAME_NOREPLACE, but a link does not replace a file either. */
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || link(draft, path) == 0)
        return true;
    return errno == EEXIST ? fail_exists(path, error) : fail_errno(error, "create", path);
}

/*
 * Saves a database that is in memory as `path`, which it never replaces. After a kill or a power
 * cut the file is absent or whole. If it is there, so is all that its folder held before.
 */
static bool publish_database(sqlite3 *database, const char *path, GError **error)
{
    if (file_exists(path))
        return fail_exists(path, error);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s.%d.partial", path, getpid());
    /* SQLite would play the journal of a deleted database into the new one. */
    g_autofree char *journal = g_strconcat(path, SQLITE_JOURNAL_SUFFIX, NULL);
    const bool named = tree_remove(journal, error) && save_pages(database, draft, error) &&
                       sync_filesystem(folder, error) && give_name(draft, path, error);
    tree_remove(draft, NULL);
    return named && sync_filesystem(folder, error);
}

Store *store_create(const char *folder, const CampaignRecord *campaign, GError **error)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    g_autoptr(sqlite3) draft = NULL;
    if (sqlite3_open(":memory:", &draft) != SQLITE_OK ||
        !database_execute(draft, "PRAGMA foreign_keys = ON") ||
        !database_execute(draft, asset_text("runner/store/schema.sql")) ||
        !insert_tree(draft, &campaign_table, CAMPAIGN_ID, campaign) || !checksums_update(draft)) {
        database_fail_to_write(draft, path, error);
        return NULL;
    }
    return publish_database(draft, path, error) ? store_reopen(folder, error) : NULL;
}

static bool add_record(Store *store, const Table *table, const void *record, GError **error)
{
    if (!execute(store, "BEGIN IMMEDIATE") ||
        !insert_tree(store->database, table, CAMPAIGN_ID, record))
        return fail_to_write(store, error);
    return commit(store, error);
}

bool store_add_trial(Store *store, const TrialRecord *trial, GError **error)
{
    return add_record(store, &trials_table, trial, error);
}

bool store_add_trials(Store *store, const GPtrArray *trials, GError **error)
{
    if (!execute(store, "BEGIN IMMEDIATE"))
        return fail_to_write(store, error);
    FOR_EACH (const TrialRecord, trial, trials)
        if (!insert_tree(store->database, &trials_table, CAMPAIGN_ID, trial))
            return fail_to_write(store, error);
    return commit(store, error);
}

bool store_add_stage(Store *store, const StageRecord *stage, GError **error)
{
    return add_record(store, &stages_table, stage, error);
}

bool store_add_stop(Store *store, const StopRecord *stop, GError **error)
{
    return add_record(store, &stops_table, stop, error);
}

bool store_add_profile_stage(Store *store, const ProfileStage *stage, GError **error)
{
    return add_record(store, &profile_stages_table, stage, error);
}

bool store_add_machine(Store *store, const MachineRecord *machine, GError **error)
{
    return add_record(store, &machines_table, machine, error);
}

const CampaignRecord *store_follow(Store *store, GError **error)
{
    if (!store->followed) {
        store->followed = campaign_record_new();
        store->last_ids = g_hash_table_new(NULL, NULL);
    }
    /* The transaction keeps another host's trial from appearing in only some of the tables. */
    if (!execute(store, "BEGIN")) {
        database_fail_to_read(store->database, store->path, error);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(store->original ?: store->path);
    const bool has_read = database_read_new_rows(store->database, store->path, folder,
                                                 store->last_ids, store->followed, error);
    execute(store, "ROLLBACK");
    return has_read ? store->followed : NULL;
}

bool store_set_report_warnings(const char *folder, const GPtrArray *warnings, GError **error)
{
    g_autoptr(Store) store = store_reopen(folder, error);
    if (!store)
        return false;
    if (!execute(store, "BEGIN IMMEDIATE; DELETE FROM report_warnings"))
        return fail_to_write(store, error);
    for (unsigned i = 0; i < warnings->len; i++)
        if (!insert_row(store->database, &report_warnings_table, CAMPAIGN_ID, &warnings->pdata[i]))
            return fail_to_write(store, error);
    return commit(store, error);
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    if (store->original)
        tree_remove(store->path, NULL);
    campaign_record_free(store->followed);
    g_clear_pointer(&store->last_ids, g_hash_table_unref);
    g_free(store->original);
    g_free(store->path);
    g_free(store);
}
