/* Whether runs under a rate limit kept up with it. */
#pragma once

#include <stdbool.h>

/* Summed over one side's runs. Starts as {0}. */
typedef struct {
    double transactions; /* failed ones too, since they also took their place in the schedule */
    double seconds;
    double lateness; /* each run's mean latency, as a share of its length */
    int runs;
} RateSample;

/* `tps` and `completed` are of the transactions that succeeded. The last two may be NAN. */
void rate_add_run(RateSample *sample, double tps, double completed, double failed,
                  double latency_ms);
bool rate_is_missed(const RateSample *sample, double rate);
