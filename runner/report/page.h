/* Lays out plain text and tables for a mailing list: no line gets wider than the page. */
#pragma once

#include "base/lab.h"

#define PAGE_WIDTH 78

/* Returns the text as valid UTF-8 on one line, without the control codes that consoles print. */
char *page_printable(const char *text);

/* Wraps one line: `lead` starts it, and as much space starts each line that continues it. */
void page_line(GString *page, const char *lead, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends an empty line, unless the page already ends with one. */
void page_gap(GString *page);
/* Appends an empty line, and then wrapped prose. */
void page_paragraph(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_heading(GString *page, const char *title);
/* Appends lines that have a layout of their own, which is kept as far as they fit. */
void page_block(GString *page, const char *indent, const char *lines);

typedef struct {
    char *alignments;
    size_t columns;
    int *widths;
    GPtrArray *rows; /* GStrv; the first is the header */
} TextTable;

/* `alignments` has an l or an r for each column. */
TextTable *text_table_new(const char *alignments);
/* Starts a table with this header, whose first column holds names and whose others hold figures. */
TextTable *text_table_of_figures(const GPtrArray *header);
/* These two functions add a row, and take one string for each column. */
void text_table_row(TextTable *table, ...) G_GNUC_NULL_TERMINATED;
void text_table_add(TextTable *table, const GPtrArray *cells);
/* Returns TextTables of at most `most` columns besides the first, which each of them repeats. */
GPtrArray *text_table_split(const TextTable *table, size_t most);
void text_table_free(TextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

/* Appends a table. A name in the first column that would make it too wide gets its own line. */
void page_table(GString *page, const TextTable *table);
/* Appends a table, split into several where its columns do not fit side by side. */
void page_wide_table(GString *page, const TextTable *table);
