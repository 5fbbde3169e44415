/*
 * Tests of whether the two sides of a comparison did the same work: whether they failed alike, and
 * whether each kept up with a rate limit.
 */
#pragma once

#include "stats/stats.h"

/* The transactions or attempts of one side, summed over its runs. */
typedef struct {
    double failed;
    double tried;   /* the failed and the successful together */
    Moments shares; /* failed / tried in each run; {0} if that is not known */
} FailureCount;

/* Returns failed / tried, or 0 if nothing was tried. */
double failure_share(FailureCount count);
/* Returns whether the shares of failed transactions differ beyond chance, and enough to matter. */
bool failure_rates_differ(FailureCount a, FailureCount b);
/* Whole runs are too few to ask for proof, so even one crash against none counts as a difference.
 */
bool failed_runs_differ(FailureCount a, FailureCount b);

/* One side's runs under a rate limit, summed. It starts as {0}. */
typedef struct {
    double transactions; /* including failed ones, which also took their place in the schedule */
    double seconds;
    double lateness; /* each run's mean latency, as a share of its length */
    int runs;
} RateSample;

/* `tps` and `completed` count successful transactions. `failed` and `latency_ms` may be NAN. */
void rate_add_run(RateSample *sample, double tps, double completed, double failed,
                  double latency_ms);
bool rate_is_missed(const RateSample *sample, double rate);
