#include "stats/rate.h"

#include <math.h>

#define LEAST_SHORTFALL 0.02
#define LEAST_DEVIATIONS 3

void rate_add_run(RateSample *sample, double tps, double completed, double failed,
                  double latency_ms)
{
    const double seconds = completed / tps;
    if (!(seconds > 0 && isfinite(seconds)))
        return;
    sample->transactions += completed + (isnan(failed) ? 0 : failed);
    sample->seconds += seconds;
    sample->lateness += latency_ms / 1000 / seconds;
    sample->runs++;
}

/*
 * pgbench draws its schedule at random, so a count strays from the expected one by its square root.
 * A run by count also ends with its slowest thread, which lowers tps though nothing is late. So the
 * backlog must show as well: a steady shortfall makes the mean latency half that share of the run.
 */
bool rate_is_missed(const RateSample *sample, double rate)
{
    const double expected = rate * sample->seconds;
    const double shortfall = 1 - sample->transactions / expected;
    return shortfall > LEAST_SHORTFALL && shortfall > LEAST_DEVIATIONS / sqrt(expected) &&
           !(sample->lateness / sample->runs < shortfall / 4);
}
