/*
 * Chooses the rows that a report for people shows, when a campaign has hundreds of variants.
 * The analysis ranks the comparisons: faults first, then differences, then inconclusive ones.
 */
#pragma once

#include "analysis/results.h"

#define MOST_TABLE_ROWS 50

/* Returns up to `limit` of the comparisons, the most notable ones, in their given order. */
GPtrArray *most_notable(const GPtrArray *comparisons, unsigned limit);
/* Returns the baseline's VariantResult, and up to MOST_TABLE_ROWS that are notable in the cell. */
GPtrArray *notable_variants(const Results *results, const Cell *cell);
