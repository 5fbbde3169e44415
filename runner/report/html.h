/* The report as one page that needs no other file, no network and no script. */
#pragma once

#include "analysis/results.h"

char *report_html(const Results *results);
