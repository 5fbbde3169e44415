/* Pairs trials within their rounds, and judges the differences. */
#pragma once

#include "analysis/results.h"

/* A factor with more is compared only with the baseline's level: its pairs would be thousands. */
#define MOST_LEVELS_IN_ALL_PAIRS 32

/* Fills the comparisons, and all that follows from them, from the trials and cells. */
void results_compare(Results *results);
