/* What a reader must know before trusting the figures. */
#pragma once

#include "analysis/results.h"

/* A warning names no more variants or places than this. */
#define MOST_LISTED 12

/* "a, b, c and 20 more" */
char *brief_list(const GPtrArray *items, const char *separator);

/* Fills `warnings` from the rest of the results. */
void results_warn(Results *results);
