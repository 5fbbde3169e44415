/*
 * The report as one HTML page that needs no other file, no network and no script.
 *
 * The sections of words and tables come from report/document.h. This folder adds what only a page
 * can have: charts, parts that fold, and links to the sections.
 */
#pragma once

#include "report/document.h"

#define HTML_REPORT_FILE "report.html"

/* The page names the input files in the results `folder`, which may be NULL, but quotes none. */
char *report_html(const Results *results, const char *folder);

/* A section closes the one before it, so the caller opens the first and closes the last. */
extern const Style html_style;

/* Writes an answer and then sections, without parts, into a Document that has no Results. */
typedef void DocumentWriter(Document *document, const void *subject);
/* Returns a report on a subject that is no single campaign. With html_style, it is a whole page. */
char *report_on_subject(const Style *style, const char *title, DocumentWriter *write,
                        const void *subject);
