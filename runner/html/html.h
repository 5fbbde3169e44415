/* The report as one page that needs no other file, no network and no script. */
#pragma once

#include "analysis/results.h"

#define HTML_REPORT_FILE "report.html"

/* The page names the input files in the results `folder`, which may be NULL, but quotes none. */
char *report_html(const Results *results, const char *folder);
