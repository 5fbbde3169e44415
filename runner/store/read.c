/* Reads a database into records. */
#include "store/store.h"

#include <math.h>

#include "base/file.h"
#include "store/database.h"
#include "store/describe.h"
#include "store/migrate.h"

typedef struct {
    sqlite3 *database;
    const char *path;
    GHashTable *last_ids; /* for each Table, the id of the last row that was read */
} Reader;

static const char *column_text(sqlite3_stmt *row, int place)
{
    return (const char *)sqlite3_column_text(row, place);
}

static TrialStatus status_named(const char *name)
{
    if (streq(name, trial_status_name(TRIAL_OK)))
        return TRIAL_OK;
    return streq(name, trial_status_name(TRIAL_INTERRUPTED)) ? TRIAL_INTERRUPTED : TRIAL_FAILED;
}

static FailureCause cause_named(const char *name)
{
    FailureCause cause = CAUSE_NONE;
    while (cause < CAUSE_OTHER && !streq(name, failure_cause_name(cause)))
        cause++;
    return cause;
}

static StopReason stop_reason_named(const char *name)
{
    if (streq(name, stop_reason_name(STOPPED_VERDICT)))
        return STOPPED_VERDICT;
    return streq(name, stop_reason_name(STOPPED_BUDGET)) ? STOPPED_BUDGET : STOPPED_NONE;
}

static Better better_named(const char *name)
{
    if (streq(name, better_name(BETTER_HIGHER)))
        return BETTER_HIGHER;
    return streq(name, better_name(BETTER_LOWER)) ? BETTER_LOWER : BETTER_NEITHER;
}

/* Passwords are hidden here too, since results of schema 2 were stored with them. */
static char *read_text(sqlite3_stmt *row, int place, const Column *column, const void *record)
{
    g_autofree char *text = g_utf8_make_valid(column_text(row, place), -1);
    return column->without_secrets ? column->without_secrets(record, text) : g_steal_pointer(&text);
}

static void read_fields(sqlite3_stmt *row, const Table *table, void *record)
{
    int place = 0;
    for (const Column *column = table->columns; column->name; column++, place++) {
        void *field = (char *)record + column->offset;
        const bool is_null = sqlite3_column_type(row, place) == SQLITE_NULL;
        switch (column->type) {
        case COLUMN_TEXT:
            *(char **)field = is_null ? NULL : read_text(row, place, column, record);
            break;
        case COLUMN_INT:
            *(int *)field = sqlite3_column_int(row, place);
            break;
        case COLUMN_INT64:
            *(int64_t *)field = sqlite3_column_int64(row, place);
            break;
        case COLUMN_REAL:
            *(double *)field = is_null ? NAN : sqlite3_column_double(row, place);
            break;
        case COLUMN_BOOL:
            *(bool *)field = sqlite3_column_int(row, place);
            break;
        case COLUMN_STATUS:
            *(TrialStatus *)field = status_named(column_text(row, place));
            break;
        case COLUMN_CAUSE:
            *(FailureCause *)field = cause_named(column_text(row, place));
            break;
        case COLUMN_STOP_REASON:
            *(StopReason *)field = stop_reason_named(column_text(row, place));
            break;
        case COLUMN_BETTER:
            *(Better *)field = better_named(column_text(row, place));
            break;
        }
    }
}

static void *add_record(const Table *table, void *owner)
{
    if (table->add)
        return table->add(owner);

    GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, owner, table->list_offset);
    g_ptr_array_add(list, table->holds_strings ? NULL : g_malloc0(table->record_size));
    void **slot = &list->pdata[list->len - 1];
    return table->holds_strings ? slot : *slot;
}

static bool read_children(const Reader *reader, const Table *table, GHashTable *records,
                          GError **error);

/* Reads a table's new rows in one pass, and adds each to its owner. `owners` maps ids to records.
 */
static bool read_table(const Reader *reader, const Table *table, GHashTable *owners, GError **error)
{
    g_autofree char *names = table_column_names(table);
    const int last_id = GPOINTER_TO_INT(g_hash_table_lookup(reader->last_ids, table));
    g_autofree char *sql =
        g_strdup_printf("SELECT %s, id, %s FROM %s WHERE %s IS NOT NULL AND id > %d ORDER BY id",
                        names, table->owner_column, table->name, table->owner_column, last_id);
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(reader->database, sql, -1, &row, NULL) != SQLITE_OK)
        return database_fail_to_read(reader->database, reader->path, error);

    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    const int id_place = sqlite3_column_count(row) - 2;
    int step;
    while ((step = sqlite3_step(row)) == SQLITE_ROW) {
        void *owner =
            g_hash_table_lookup(owners, GINT_TO_POINTER(sqlite3_column_int(row, id_place + 1)));
        if (!owner)
            return database_fail_damaged(reader->path, "a row has no owner", error);
        void *record = add_record(table, owner);
        read_fields(row, table, record);
        void *id = GINT_TO_POINTER(sqlite3_column_int(row, id_place));
        g_hash_table_insert(reader->last_ids, (void *)table, id);
        if (table->children)
            g_hash_table_insert(records, id, record);
    }
    if (step != SQLITE_DONE)
        return database_fail_to_read(reader->database, reader->path, error);
    return read_children(reader, table, records, error);
}

static bool read_children(const Reader *reader, const Table *table, GHashTable *records,
                          GError **error)
{
    for (const Table *const *child = table->children; child && *child; child++)
        if (!read_table(reader, *child, records, error))
            return false;
    return true;
}

static bool read_campaign_row(const Reader *reader, CampaignRecord *campaign, GError **error)
{
    g_autofree char *names = table_column_names(&campaign_table);
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s", names, campaign_table.name);
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(reader->database, sql, -1, &row, NULL) != SQLITE_OK)
        return database_fail_to_read(reader->database, reader->path, error);
    if (sqlite3_step(row) != SQLITE_ROW)
        return database_fail_damaged(reader->path, "it has no campaign", error);
    read_fields(row, &campaign_table, campaign);
    const Shard shard = campaign->shard;
    if ((shard.number || shard.count) &&
        (shard.number < 1 || shard.number > shard.count || shard.count > campaign->rounds))
        return database_fail_damaged(reader->path, "its shard number does not fit its rounds",
                                     error);
    return true;
}

static void set_profiled_trials_apart(const CampaignRecord *campaign)
{
    GPtrArray *trials = campaign->trials;
    for (unsigned i = 0; i < trials->len;) {
        if (((const TrialRecord *)trials->pdata[i])->is_profiled)
            g_ptr_array_add(campaign->profiled_trials, g_ptr_array_steal_index(trials, i));
        else
            i++;
    }
}

bool database_read_new_rows(sqlite3 *database, const char *path, const char *folder,
                            GHashTable *last_ids, CampaignRecord *campaign, GError **error)
{
    const Reader reader = {database, path, last_ids};
    const bool is_first = g_hash_table_size(last_ids) == 0;
    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(records, GINT_TO_POINTER(CAMPAIGN_ID), campaign);
    if ((is_first && !read_campaign_row(&reader, campaign, error)) ||
        !read_children(&reader, &campaign_table, records, error))
        return false;
    if (campaign->variants->len == 0)
        return database_fail_damaged(path, "it has no variants", error);
    set_profiled_trials_apart(campaign);
    campaign_apply_stages(campaign);
    if (is_first && campaign->workloads->len == 0)
        record_saved_workloads(campaign, folder);
    return true;
}

bool store_exists(const char *folder)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    return file_exists(path);
}

CampaignRecord *store_read_through(const char *folder, const GPtrArray *steps, GError **error)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    if (!file_exists(path)) {
        error_set(error, ERROR_INPUT,
                  "no results in %s: there is no " STORE_FILE HINT
                  "name the folder that a campaign wrote",
                  folder);
        return NULL;
    }

    g_autoptr(sqlite3) copy = snapshot_take(path, migration_last_version(steps), error);
    g_autoptr(CampaignRecord) campaign = campaign_record_new();
    g_autoptr(GHashTable) last_ids = g_hash_table_new(NULL, NULL);
    if (!copy || !migrate(copy, path, steps, error) ||
        !database_read_new_rows(copy, path, folder, last_ids, campaign, error))
        return NULL;
    return g_steal_pointer(&campaign);
}

CampaignRecord *store_read(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) steps = migration_steps();
    return store_read_through(folder, steps, error);
}
