/* Pairs trials within their rounds, and judges the differences. */
#pragma once

#include "analysis/results.h"

/* Fills `factor_effects`, `comparisons` and `interactions` from the trials and cells. */
void results_compare(Results *results);
