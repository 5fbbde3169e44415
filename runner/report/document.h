/*
 * The sections of a report for people, each written once. A format supplies a Style, which knows
 * how to print a heading, a list or a table, and nothing about results.
 */
#pragma once

#include "report/answer.h"
#include "report/page.h"

typedef struct Document Document;

/* One thing that a section states, such as the kernel's version. */
typedef struct {
    char *label;
    GPtrArray *lines; /* strings; at least one */
} Fact;

/* Each operation appends to the document's page. Text may hold anything, and must stay text. */
typedef struct {
    void (*title)(GString *page, const char *text);
    /* Starts a section, which lasts until the next one. `id` is a word that links can point to. */
    void (*section)(Document *document, const char *id, const char *title);
    /* Starts a titled part of a section, which a format may let the reader fold away. */
    void (*part)(Document *document, const char *title);
    /* Ends that part. This operation may be NULL. */
    void (*end_part)(Document *document);
    /* Prints the answer's opening paragraph. */
    void (*summary)(GString *page, const char *text);
    void (*paragraph)(GString *page, const char *text);
    /* Prints a list of strings, which is never empty. */
    void (*list)(GString *page, const GPtrArray *items);
    /* Prints a list of Fact. */
    void (*facts)(GString *page, const GPtrArray *facts);
    /* Prints lines that have a layout of their own, such as a command or a quoted log. */
    void (*block)(GString *page, const char *lines);
    /* Prints lines that are to be copied into a file. It is NULL if `block` never breaks a line. */
    void (*verbatim)(GString *page, const char *lines);
    void (*table)(GString *page, const TextTable *table);
    /* Prints a table that may have any number of columns. */
    void (*wide_table)(GString *page, const TextTable *table);
    bool brief; /* whether to show only a few metrics, so that the report fits in a mail */
} Style;

extern const Style text_style;
extern const Style markdown_style;

struct Document {
    GString *page;
    const Style *style;
    const Results *results;
    const GPtrArray *cells; /* Cell: the cells to show */
    GPtrArray *variants;    /* VariantResult to show; NULL for the most notable of each table */
};

/* Returns a whole report, with every section in the usual order. */
char *document_write(const Style *style, const Results *results);

/* The sections, for a format that has an order of its own. An empty section prints nothing. */
void document_answer(Document *document, const Answer *answer);
void document_warnings(Document *document);
void document_failures(Document *document);
void document_factor_effects(Document *document);
void document_tested(Document *document);
void document_machines(Document *document);
void document_variants(Document *document);
void document_cells(Document *document);
void document_scripts(Document *document);
void document_metrics(Document *document);
void document_sizing(Document *document, const Answer *answer);
void document_rerun(Document *document);

/* The pieces from which sections are made. */
void document_paragraph(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_list(Document *document, const GPtrArray *items);
void document_end_part(Document *document);
/* Explains the star on a verdict, if any of the comparisons has one. */
void document_star_note(Document *document, const GPtrArray *comparisons);
/* Explains the columns of a table of effects. */
void document_effects_note(Document *document);

GPtrArray *facts_new(void);
/* Adds nothing for a NULL or empty value. The label is copied. */
void facts_add(GPtrArray *facts, const char *label, const char *value);

/* "4 rounds of 6 variants" */
char *schedule_text(const Results *results);
