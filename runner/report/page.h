/* Plain text that fits a mailing list. Whatever is added, no line gets wider than the page. */
#pragma once

#include "base/lab.h"

#define PAGE_WIDTH 78

/* Valid UTF-8 on one line. Reasons quote consoles, whose tabs and escape codes have no width. */
char *page_printable(const char *text);

/* Wraps one line: `lead` starts it, and as much space starts each line that continues it. */
void page_line(GString *page, const char *lead, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* An empty line, unless there is one already. */
void page_gap(GString *page);
/* A gap, then wrapped prose. */
void page_paragraph(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_heading(GString *page, const char *title);
/* Lines that have a layout of their own, which is kept as far as they fit. */
void page_block(GString *page, const char *indent, const char *lines);

typedef struct {
    const char *alignments;
    size_t columns;
    int *widths;
    GPtrArray *rows; /* GStrv; the first is the header */
} TextTable;

/* `alignments` has an l or an r for each column. */
TextTable *text_table_new(const char *alignments);
/* Takes one string for each column. */
void text_table_row(TextTable *table, ...) G_GNUC_NULL_TERMINATED;
void text_table_add(TextTable *table, const GPtrArray *cells);
void text_table_free(TextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

/* A cell of the first column that would make the table too wide gets a line to itself. */
void page_table(GString *page, const TextTable *table);
/* Columns that do not fit go on in further tables, each with the first column again. */
void page_wide_table(GString *page, const TextTable *table);
