#include "stats/failures.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "stats/groups.h"

/* Stricter than a verdict's, since every cell of a campaign is another try for chance. */
#define FAILURE_SIGNIFICANCE 0.005
#define FAR_APART_RATIO 1.5
#define LEAST_GAP 0.01
/* GSL's series does not converge for very large counts. */
#define MOST_FOR_EXACT_TEST 1000

double failure_share(FailureCount count)
{
    return count.tried > 0 ? count.failed / count.tried : 0;
}

/* Whether so many of the failures would hardly fall on one side, if both had the same rate. */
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
