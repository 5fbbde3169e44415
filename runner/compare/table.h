/* Splits a table, as typed or as a spreadsheet saves it, into columns of text. */
#pragma once

#include "base/lab.h"

#define WHAT_TO_GIVE "give pgbench's output, a table with one run in each row, or a results folder"

typedef struct {
    char *heading;    /* NULL for none */
    GPtrArray *cells; /* strings, one for each row */
} Column;

typedef struct {
    const char *path;
    GArray *lines;      /* int: the line of each row; at least one */
    GPtrArray *columns; /* Column; empty ones are left out */
} Table;

/* Fails with ERROR_INPUT where the text is no table, or could be split in two ways. */
Table *table_read(const char *path, const char *text, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Whether it has few values, each in several rows, as a condition has. */
bool cells_repeat(const GPtrArray *cells);
/* Whether they number the rows: 1, 2, 3, or run1, run2, run3. */
bool cells_count_up(const GPtrArray *cells);
/* Whether they are numbers within a factor of two, as the repeats of a measurement are. */
bool cells_are_close(const GPtrArray *cells);
