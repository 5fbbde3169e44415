/* Which field of which record goes in which column of schema.sql: one map for both directions. */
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
} ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    size_t offset;
    /* For text that can hold a password: the field as it is both stored and read. Else NULL. */
    char *(*without_secrets)(const void *record, const char *text);
} Column;

typedef struct Table {
    const char *name;
    const Column *columns;               /* up to one with no name */
    const struct Table *const *children; /* up to a NULL; or NULL */
    /* The rest is for tables whose rows have an owner, which is all but the campaign. */
    const char *owner_column;
    size_t list_offset;        /* of the owner's GPtrArray of these records */
    void *(*add)(void *owner); /* appends an empty record that has lists of its own */
    size_t record_size;        /* in place of `add`, for one that has none */
    bool holds_strings;        /* a record is the list's own slot, not what that points to */
} Table;

extern const Table campaign_table;
extern const Table trials_table;
extern const Table machines_table;
extern const Table report_warnings_table;

/* "a, b, c" */
char *table_column_names(const Table *table);
