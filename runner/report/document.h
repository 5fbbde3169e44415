/* A report's parts, written once for plain text and for Markdown. */
#pragma once

#include "analysis/results.h"
#include "report/page.h"

/* Each appends text that may hold anything, and keeps it text. */
typedef struct {
    void (*title)(GString *page, const char *text);
    void (*heading)(GString *page, const char *text);
    void (*paragraph)(GString *page, const char *text);
    void (*bullet)(GString *page, const char *text);
    void (*fact)(GString *page, const char *label, const char *value);
    /* Several lines under one label; there is at least one. */
    void (*facts)(GString *page, const char *label, const GPtrArray *lines);
    /* Lines with a layout of their own; they follow a paragraph. */
    void (*block)(GString *page, const char *lines);
    void (*table)(GString *page, const TextTable *table);
    /* A table that may have any number of columns. */
    void (*wide_table)(GString *page, const TextTable *table);
    bool brief; /* only a handful of metrics, to fit in a mail */
} Style;

typedef struct {
    GString *page;
    const Style *style;
} Document;

void document_paragraph(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Nothing at all for no `items`. `heading` may be NULL. */
void document_list(Document *document, const char *heading, const GPtrArray *items);

void document_factor_effects(Document *document, const Results *results);
void document_cells(Document *document, const Results *results);
void document_why(Document *document, const Results *results);

/* The whole report. */
char *document_write(const Style *style, const Results *results);
