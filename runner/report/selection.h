/* What a report for people shows of a campaign that has hundreds of variants. */
#pragma once

#include "analysis/results.h"

#define MOST_TABLE_ROWS 50

/* Faults come first, then differences, then open questions; each from the largest effect down. */
bool is_more_notable(const Comparison *a, const Comparison *b);
/* Up to `limit` of the comparisons, the most notable ones, in the order in which they are given. */
GPtrArray *most_notable(const GPtrArray *comparisons, unsigned limit);
/* VariantResult: the baseline, and up to MOST_TABLE_ROWS others that are most notable in a cell. */
GPtrArray *notable_variants(const Results *results, const Cell *cell);
