/* Maps the fields of the records to the columns of schema.sql, for both reading and writing. */
#pragma once

#include <sqlite3.h>

#include "store/record.h"

#define STORE_APPLICATION_ID 0x6c616272
#define STORE_VERSION 3
#define OLDEST_STORE_VERSION 2
#define CAMPAIGN_ID 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef enum {
    COLUMN_TEXT,
    COLUMN_INT,
    COLUMN_INT64,
    COLUMN_REAL, /* NAN is stored as NULL */
    COLUMN_BOOL,
    COLUMN_STATUS,
    COLUMN_CAUSE,
    COLUMN_STOP_REASON,
    COLUMN_BETTER,
} ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    size_t offset;
    /* Hides passwords as the text is stored and read. It is NULL for text that can have none. */
    char *(*without_secrets)(const void *record, const char *text);
} Column;

typedef struct Table {
    const char *name;
    const Column *columns;               /* ended by a column with no name */
    const struct Table *const *children; /* ended by NULL; may itself be NULL */
    /* The other fields describe a row's owner. Every table but the campaign has one. */
    const char *owner_column;
    size_t list_offset;        /* the offset of these records' GPtrArray in the owner */
    void *(*add)(void *owner); /* appends an empty record that has lists of its own */
    size_t record_size;        /* replaces `add` for a record that has no lists */
    bool holds_strings;        /* the list holds plain strings, and not structs */
} Table;

extern const Table campaign_table;
extern const Table trials_table;
extern const Table machines_table;
extern const Table stages_table;
extern const Table stops_table;
extern const Table profile_stages_table;
extern const Table report_warnings_table;

/* Returns the names of the columns, as "a, b, c". */
char *table_column_names(const Table *table);
