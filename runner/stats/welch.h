/* Two groups of runs that are not paired: Welch's t test on their logarithms. */
#pragma once

#include "stats/stats.h"

/*
 * The ratio of the geometric means, from values above zero. The interval and p need two values on
 * each side. `log_ratios` describes the ratio of one value from each, and its n is the smaller
 * count.
 */
Estimate welch_estimate(const double *values, size_t count, const double *baseline,
                        size_t baseline_count);
