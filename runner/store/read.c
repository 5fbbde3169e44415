#include "store/store.h"

#include <math.h>

#include "base/file.h"
#include "store/tables.h"

typedef struct {
    sqlite3 *database;
    const char *path;
} Reader;

static bool fail_damaged(const Reader *reader, const char *cause, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s is damaged: %s" HINT
                "restore it from a copy; pgbench's own output is still in trials/",
                reader->path, cause);
}

static bool fail_to_read(const Reader *reader, GError **error)
{
    const int code = sqlite3_errcode(reader->database);
    const char *cause = sqlite3_errmsg(reader->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return fail_damaged(reader, cause, error);
    return fail(error, ERROR_NOT_READY,
                "cannot read %s: %s" HINT "check its permissions, and that nothing has it locked",
                reader->path, cause);
}

/* Runs a query as far as its first row. */
static sqlite3_stmt *first_row(const Reader *reader, const char *sql, GError **error)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(reader->database, sql, -1, &row, NULL) != SQLITE_OK) {
        fail_to_read(reader, error);
        return NULL;
    }
    const int step = sqlite3_step(row);
    if (step == SQLITE_ROW)
        return g_steal_pointer(&row);
    if (step == SQLITE_DONE)
        fail_damaged(reader, "a row is missing", error);
    else
        fail_to_read(reader, error);
    return NULL;
}

static const char *column_text(sqlite3_stmt *row, int place)
{
    return (const char *)sqlite3_column_text(row, place);
}

static bool check_format(const Reader *reader, GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        first_row(reader, "SELECT * FROM pragma_application_id, pragma_user_version", error);
    if (!row)
        return false;

    const int version = sqlite3_column_int(row, 1);
    if (sqlite3_column_int(row, 0) != STORE_APPLICATION_ID || version < 1)
        return fail(error, ERROR_INPUT,
                    "%s is not a database of labrun's results" HINT
                    "name the folder that a campaign wrote",
                    reader->path);
    if (version > STORE_VERSION)
        return fail(error, ERROR_INPUT,
                    "%s is from a newer labrun: its schema version is %d, and this one reads up to "
                    "%d" HINT "upgrade labrun",
                    reader->path, version, STORE_VERSION);
    return true;
}

static bool check_soundness(const Reader *reader, GError **error)
{
    g_autoptr(sqlite3_stmt) pages = first_row(reader, "PRAGMA quick_check(1)", error);
    if (!pages)
        return false;
    if (!streq(column_text(pages, 0), "ok"))
        return fail_damaged(reader, column_text(pages, 0), error);

    g_autoptr(sqlite3_stmt) orphans =
        first_row(reader, "SELECT count(*) FROM pragma_foreign_key_check", error);
    return orphans && (sqlite3_column_int(orphans, 0) == 0 ||
                       fail_damaged(reader, "some rows refer to others that are gone", error));
}

static TrialStatus status_named(const char *name)
{
    if (streq(name, trial_status_name(TRIAL_OK)))
        return TRIAL_OK;
    return streq(name, trial_status_name(TRIAL_INTERRUPTED)) ? TRIAL_INTERRUPTED : TRIAL_FAILED;
}

static void read_fields(sqlite3_stmt *row, const Table *table, void *record)
{
    int place = 0;
    for (const Column *column = table->columns; column->name; column++, place++) {
        void *field = (char *)record + column->offset;
        const bool is_null = sqlite3_column_type(row, place) == SQLITE_NULL;
        switch (column->type) {
        case COLUMN_TEXT:
            *(char **)field = is_null ? NULL : g_utf8_make_valid(column_text(row, place), -1);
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

/* One pass over a table, handing each row to its owner, which `owners` has by id. */
static bool read_table(const Reader *reader, const Table *table, GHashTable *owners, GError **error)
{
    g_autofree char *names = table_column_names(table);
    g_autofree char *sql =
        g_strdup_printf("SELECT %s, id, %s FROM %s WHERE %s IS NOT NULL ORDER BY id", names,
                        table->owner_column, table->name, table->owner_column);
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(reader->database, sql, -1, &row, NULL) != SQLITE_OK)
        return fail_to_read(reader, error);

    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    const int id_place = sqlite3_column_count(row) - 2;
    int step;
    while ((step = sqlite3_step(row)) == SQLITE_ROW) {
        void *owner =
            g_hash_table_lookup(owners, GINT_TO_POINTER(sqlite3_column_int(row, id_place + 1)));
        if (!owner)
            return fail_damaged(reader, "a row has no owner", error);
        void *record = add_record(table, owner);
        read_fields(row, table, record);
        if (table->children)
            g_hash_table_insert(records, GINT_TO_POINTER(sqlite3_column_int(row, id_place)),
                                record);
    }
    if (step != SQLITE_DONE)
        return fail_to_read(reader, error);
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

static bool read_campaign(const Reader *reader, CampaignRecord *campaign, GError **error)
{
    g_autofree char *names = table_column_names(&campaign_table);
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s", names, campaign_table.name);
    g_autoptr(sqlite3_stmt) row = first_row(reader, sql, error);
    if (!row)
        return false;
    read_fields(row, &campaign_table, campaign);

    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(records, GINT_TO_POINTER(CAMPAIGN_ID), campaign);
    return read_children(reader, &campaign_table, records, error) &&
           (campaign->variants->len > 0 || fail_damaged(reader, "it has no variants", error));
}

/* Opens one transaction for all the reading, so that a running campaign is seen at one instant. */
static int begin_reading(const char *path, int mode, sqlite3 **database)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (sqlite3_open_v2(absolute, database, mode, NULL) == SQLITE_OK) {
        sqlite3_busy_timeout(*database, BUSY_MILLISECONDS);
        sqlite3_exec(*database, "BEGIN; PRAGMA schema_version", NULL, NULL, NULL);
    }
    return sqlite3_extended_errcode(*database);
}

CampaignRecord *store_read(const char *folder, GError **error)
{
    g_autofree char *path = path_join(folder, STORE_FILE);
    if (!file_exists(path)) {
        error_set(error, ERROR_INPUT,
                  "no results in %s: there is no " STORE_FILE HINT
                  "name the folder that a campaign wrote",
                  folder);
        return NULL;
    }

    g_autoptr(sqlite3) database = NULL;
    int code = begin_reading(path, SQLITE_OPEN_READONLY, &database);
    if (code == SQLITE_READONLY_ROLLBACK) {
        /* The campaign was killed in mid-commit, and SQLite must first undo that half a trial. */
        sqlite3_close(database);
        code = begin_reading(path, SQLITE_OPEN_READWRITE, &database);
    }

    const Reader reader = {database, path};
    if (code != SQLITE_OK) {
        fail_to_read(&reader, error);
        return NULL;
    }
    g_autoptr(CampaignRecord) campaign = campaign_record_new();
    if (!check_format(&reader, error) || !check_soundness(&reader, error) ||
        !read_campaign(&reader, campaign, error))
        return NULL;
    return g_steal_pointer(&campaign);
}
