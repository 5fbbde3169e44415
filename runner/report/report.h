/*
 * The formats of a report. Each prints finished Results into a new string, and computes nothing.
 *
 * A new format needs a file here, its declaration below, and a row in cli/cmd_report.c's table.
 * A format for people only has to supply a Style: see report/document.h.
 */
#pragma once

#include "analysis/results.h"
#include "base/json_values.h"

/* Plain text for a terminal or a mail. No line is wider than 80 columns. */
char *report_text(const Results *results);
char *report_markdown(const Results *results);
char *report_csv(const Results *results);
char *report_json_text(const Results *results);
/* The profile's stacks, for flame graph viewers. report_can_fold() refuses results without any. */
char *report_folded(const Results *results);
bool report_can_fold(const Results *results, GError **error);

/* The JSON report as a tree, for callers that read its values. */
json_t *report_json(const Results *results);
