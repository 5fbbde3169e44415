/* Whether several groups share one mean: a one-way analysis of variance. */
#pragma once

#include "stats/stats.h"

/* NAN for fewer than two groups, or where none has two values. Empty groups are left out. */
double groups_differ_p(const Moments *groups, size_t count);
