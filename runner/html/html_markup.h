/* Writes HTML and SVG. All text reaches the page through `markup`, which escapes it. */
#pragma once

#include "base/lab.h"

/*
 * The format is markup; whatever it converts is text, safe in an element or a quoted attribute.
 * GLib, which does the work, garbles a precision given as `.*`.
 */
void markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Small print that says how to read what stands beside it. */
void markup_note(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A figure in a table. Where a phone shows no column heads, `label` stands before it. */
void markup_figure(GString *page, const char *label, const char *figure);
