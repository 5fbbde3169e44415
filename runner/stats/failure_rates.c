#include "stats/failure_rates.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* This level is stricter than a verdict's, because a campaign makes the test many times. */
#define FAILURE_SIGNIFICANCE 0.005
#define FAR_APART_RATIO 1.5
#define LEAST_GAP 0.01
/* GSL's series does not converge for very large counts. */
#define MOST_FOR_EXACT_TEST 1000
#define LEAST_SHORTFALL 0.02
#define LEAST_DEVIATIONS 3

double failure_share(FailureCount count)
{
    return count.tried > 0 ? count.failed / count.tried : 0;
}

/* Returns whether equal rates would hardly put so many of the failures on the worse side. */
static bool is_beyond_chance(FailureCount worse, FailureCount better)
{
    const double share = worse.tried / (worse.tried + better.tried);
    const double failed = worse.failed + better.failed;
    const double p =
        failed <= MOST_FOR_EXACT_TEST
            ? gsl_cdf_beta_P(share, worse.failed, better.failed + 1) /* the binomial's upper tail */
            : gsl_cdf_gaussian_Q(worse.failed - share * failed, sqrt(failed * share * (1 - share)));
    return p < FAILURE_SIGNIFICANCE;
}

static void put_worse_first(FailureCount *a, FailureCount *b)
{
    const FailureCount first = *a;
    if (failure_share(*a) < failure_share(*b)) {
        *a = *b;
        *b = first;
    }
}

bool failure_rates_differ(FailureCount a, FailureCount b)
{
    put_worse_first(&a, &b);
    const double gap = failure_share(a) - failure_share(b);
    if (!(gap > 0 && b.tried > 0))
        return false;
    if (failure_share(a) >= FAR_APART_RATIO * failure_share(b))
        return (b.failed == 0 && gap >= LEAST_GAP) || is_beyond_chance(a, b);

    /* Conflicts come in bursts, so rates that are close must also differ from run to run. */
    const double p = groups_differ_p((const Moments[]){a.shares, b.shares}, 2);
    return gap >= LEAST_GAP && (isnan(p) || p < FAILURE_SIGNIFICANCE) && is_beyond_chance(a, b);
}

bool failed_runs_differ(FailureCount a, FailureCount b)
{
    put_worse_first(&a, &b);
    return a.failed > 0 && b.tried > 0 &&
           (failure_share(a) >= FAR_APART_RATIO * failure_share(b) || is_beyond_chance(a, b));
}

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
