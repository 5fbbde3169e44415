#include "stats/time_change.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/lab.h"
#include "stats/sequence.h"

/*
 * A share lies between -1 and 1, and far out in its tails the t test of such values is too bold.
 * With its p counted double, simulated campaigns name noise less often than the level says.
 */
#define TAIL_ALLOWANCE 2.0

/* A few small counts may agree by chance, so the error is never taken to be below the sampling's.
 */
static double standard_error(Moments moments, double summed_variance)
{
    return fmax(moments.deviation / sqrt(moments.n), sqrt(summed_variance) / moments.n);
}

static double p_of(Moments moments, double error, bool is_sequential)
{
    if (!(error > 0))
        return 1;
    const double t = fabs(moments.mean) / error;
    return is_sequential ? sequence_p(t, moments.n) : 2 * gsl_cdf_tdist_Q(t, moments.n - 1);
}

TimeChange time_change_estimate(const TimePair *pairs, size_t count, bool is_sequential)
{
    g_autofree double *differences = g_new(double, count);
    g_autofree double *shares = g_new(double, count);
    double baseline = 0;
    double subject = 0;
    double variance = 0;
    double share_variance = 0;
    for (size_t i = 0; i < count; i++) {
        const double sum = pairs[i].subject + pairs[i].baseline;
        differences[i] = pairs[i].subject - pairs[i].baseline;
        shares[i] = sum > 0 ? differences[i] / sum : 0;
        baseline += pairs[i].baseline;
        subject += pairs[i].subject;
        variance += pairs[i].variance;
        share_variance += sum > 0 ? pairs[i].variance / (sum * sum) : 0;
    }
    const Moments moments = stats_moments(differences, count);
    const int n = moments.n;
    TimeChange change = {n, subject / n, baseline / n, moments.mean, NAN, NAN, NAN, NAN};
    if (n < (is_sequential ? SEQUENCE_START : 2))
        return change;

    const double error = standard_error(moments, variance);
    const double half_width = error * (is_sequential ? sequence_critical(SEQUENCE_BOUNDARY_95, n)
                                                     : gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, n - 1));
    change.low = moments.mean - half_width;
    change.high = moments.mean + half_width;
    change.p = p_of(moments, error, is_sequential);
    const Moments relative = stats_moments(shares, count);
    change.p_relative = p_of(relative, standard_error(relative, share_variance), is_sequential);
    return change;
}

/*
 * This is Holm's weighted procedure. A change's weight is the sum of its two times, which says
 * nothing of which is larger, so that hundreds of tiny functions cannot drown a large one.
 */
void time_changes_adjust(const TimeChange *changes, size_t count, size_t family_count,
                         double *p_adjusted)
{
    g_autofree double *keys = g_new(double, count);
    double remaining_weight = 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = changes[i].subject + changes[i].baseline;
        const bool is_tested = !isnan(changes[i].p) && weight > 0;
        keys[i] = is_tested ? changes[i].p_relative / weight : INFINITY;
        remaining_weight += is_tested ? weight : 0;
        p_adjusted[i] = NAN;
    }
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, keys, 1, count);

    double highest = 0;
    for (size_t rank = 0; rank < count && isfinite(keys[order[rank]]); rank++) {
        const TimeChange *change = &changes[order[rank]];
        highest = fmax(highest, TAIL_ALLOWANCE * (double)family_count * remaining_weight *
                                    keys[order[rank]]);
        remaining_weight -= change->subject + change->baseline;
        /* No change is called real while its interval includes zero. */
        p_adjusted[order[rank]] = fmin(fmax(highest, change->p), 1);
    }
}
