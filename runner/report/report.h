/* The formats of a report. They print the results, and compute nothing. */
#pragma once

#include "analysis/results.h"
#include "base/json_values.h"

/* No line is wider than 80 columns. */
char *report_text(const Results *results);
char *report_markdown(const Results *results);
char *report_csv(const Results *results);
json_t *report_json(const Results *results);
