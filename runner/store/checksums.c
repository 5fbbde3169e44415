/*
 * Checksums of the stored rows. SQLite checks its own structure, but not a byte inside a value.
 *
 * Rows are only ever added, so a commit extends each table's CRC-32 by its new rows alone. The
 * checksums cover values and not pages, so they survive VACUUM and a dump.
 */
#include "store/database.h"

#include <zlib.h>

typedef struct {
    int64_t last_id;
    uLong crc;
} Checksum;

static uLong add_number(uLong crc, uint64_t number)
{
    const uint64_t little_endian = GUINT64_TO_LE(number);
    return crc32(crc, (const Bytef *)&little_endian, sizeof little_endian);
}

static uLong add_value(uLong crc, sqlite3_stmt *row, int place)
{
    const int type = sqlite3_column_type(row, place);
    const Bytef tag = (Bytef)type;
    crc = crc32(crc, &tag, 1);
    if (type == SQLITE_NULL)
        return crc;
    if (type == SQLITE_INTEGER)
        return add_number(crc, sqlite3_column_int64(row, place));
    if (type == SQLITE_FLOAT) {
        const union {
            double real;
            uint64_t bits;
        } value = {sqlite3_column_double(row, place)};
        return add_number(crc, value.bits);
    }
    const Bytef *text = sqlite3_column_text(row, place);
    return crc32(crc, text, sqlite3_column_bytes(row, place) + 1);
}

static bool add_new_rows(sqlite3 *database, const char *table, Checksum *checksum)
{
    char *sql = sqlite3_mprintf("SELECT rowid, * FROM \"%w\" WHERE rowid > %lld ORDER BY rowid",
                                table, (long long)checksum->last_id);
    g_autoptr(sqlite3_stmt) row = NULL;
    const int prepared = sqlite3_prepare_v2(database, sql, -1, &row, NULL);
    sqlite3_free(sql);
    if (prepared != SQLITE_OK)
        return false;

    int step;
    while ((step = sqlite3_step(row)) == SQLITE_ROW) {
        checksum->last_id = sqlite3_column_int64(row, 0);
        for (int place = 1; place < sqlite3_column_count(row); place++)
            checksum->crc = add_value(checksum->crc, row, place);
    }
    return step == SQLITE_DONE;
}

static bool update_table(sqlite3 *database, const char *table)
{
    g_autoptr(sqlite3_stmt) old = NULL;
    if (sqlite3_prepare_v2(database, "SELECT last_id, crc32 FROM checksums WHERE table_name = ?",
                           -1, &old, NULL) != SQLITE_OK ||
        sqlite3_bind_text(old, 1, table, -1, SQLITE_STATIC) != SQLITE_OK)
        return false;
    Checksum checksum = {0};
    if (sqlite3_step(old) == SQLITE_ROW)
        checksum = (Checksum){sqlite3_column_int64(old, 0), sqlite3_column_int64(old, 1)};
    sqlite3_reset(old);
    if (!add_new_rows(database, table, &checksum))
        return false;

    char *sql = sqlite3_mprintf("REPLACE INTO checksums VALUES (%Q, %lld, %lld)", table,
                                (long long)checksum.last_id, (long long)checksum.crc);
    const bool stored = database_execute(database, sql);
    sqlite3_free(sql);
    return stored;
}

static bool update_tree(sqlite3 *database, const Table *table)
{
    for (const Table *const *child = table->children; child && *child; child++)
        if (!update_tree(database, *child))
            return false;
    return update_table(database, table->name);
}

bool checksums_update(sqlite3 *database)
{
    return update_tree(database, &campaign_table);
}

bool checksums_verify(sqlite3 *database, const char *path, GError **error)
{
    int64_t has_checksums;
    if (!database_ask(database, "SELECT count(*) FROM sqlite_schema WHERE name = 'checksums'",
                      &has_checksums))
        return database_fail_to_read(database, path, error);
    if (!has_checksums)
        return true;

    g_autoptr(sqlite3_stmt) stored = NULL;
    if (sqlite3_prepare_v2(database, "SELECT table_name, last_id, crc32 FROM checksums", -1,
                           &stored, NULL) != SQLITE_OK)
        return database_fail_to_read(database, path, error);
    while (sqlite3_step(stored) == SQLITE_ROW) {
        const char *table = (const char *)sqlite3_column_text(stored, 0);
        Checksum found = {0};
        if (!add_new_rows(database, table, &found))
            return database_fail_to_read(database, path, error);
        if (found.last_id != sqlite3_column_int64(stored, 1) ||
            (int64_t)found.crc != sqlite3_column_int64(stored, 2)) {
            g_autofree char *cause =
                g_strdup_printf("the table %s has changed since labrun wrote it", table);
            return database_fail_damaged(path, cause, error);
        }
    }
    return true;
}
