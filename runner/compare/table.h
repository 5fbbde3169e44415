/* Splits a table, as typed or as a spreadsheet saves it, into columns of text. */
#pragma once

#include "base/lab.h"

#define WHAT_TO_GIVE "give pgbench's output, a table with one run in each row, or a results folder"

typedef struct {
    char *heading;    /* NULL if the column has no heading */
    GPtrArray *cells; /* strings, one for each row */
} Column;

typedef struct {
    const char *path;
    GArray *lines;      /* int: the line number of each row, of which there is at least one */
    GPtrArray *columns; /* Column: the columns that are not empty */
} Table;

/* Fails with ERROR_INPUT where the text is no table, or could be split in two ways. */
Table *table_read(const char *path, const char *text, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)
