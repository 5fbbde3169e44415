/* Whether two sides of a comparison fail alike. Both tests are symmetric. */
#pragma once

#include <stdbool.h>

#include "stats/stats.h"

/* Summed over one side's runs. */
typedef struct {
    double failed;
    double tried;   /* the failed ones included */
    Moments shares; /* of failed / tried, run by run; may be left as {0} */
} FailureCount;

/* 0 where nothing was tried. */
double failure_share(FailureCount count);
/* For transactions: the rates differ by more than chance, and by enough to matter. */
bool failure_rates_differ(FailureCount a, FailureCount b);
/* For whole runs, which are too few to ask for proof: one crash against none is a difference. */
bool failed_runs_differ(FailureCount a, FailureCount b);
