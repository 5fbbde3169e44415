/* The report as one page that needs no other file, no network and no script. */
#pragma once

#include "analysis/results.h"

#define HTML_REPORT_FILE "report.html"

/* The page quotes the matrix and its inputs from the results `folder`, which may be NULL. */
char *report_html(const Results *results, const char *folder);
