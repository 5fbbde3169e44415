#include "stats/welch.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/lab.h"

static Moments moments_of_logs(const double *values, size_t count)
{
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(values[i]);
    return stats_moments(logs, count);
}

static double square(double x)
{
    return x * x;
}

Estimate welch_estimate(const double *values, size_t count, const double *baseline,
                        size_t baseline_count)
{
    const Moments a = moments_of_logs(values, count);
    const Moments b = moments_of_logs(baseline, baseline_count);
    const double difference = a.mean - b.mean;
    Estimate estimate = {
        .log_ratios = {MIN(a.n, b.n), difference, hypot(a.deviation, b.deviation)},
        .effect_pct = 100 * expm1(difference),
        .low_pct = NAN,
        .high_pct = NAN,
        .p = NAN,
    };
    if (estimate.log_ratios.n < 2)
        return estimate;

    const double variance_a = square(a.deviation) / a.n;
    const double variance_b = square(b.deviation) / b.n;
    const double standard_error = sqrt(variance_a + variance_b);
    double half_width = 0;
    estimate.p = difference == 0 ? 1 : 0;
    if (standard_error > 0) {
        const double freedom = square(variance_a + variance_b) /
                               (square(variance_a) / (a.n - 1) + square(variance_b) / (b.n - 1));
        half_width = gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, freedom) * standard_error;
        estimate.p = 2 * gsl_cdf_tdist_Q(fabs(difference) / standard_error, freedom);
    }
    estimate.low_pct = 100 * expm1(difference - half_width);
    estimate.high_pct = 100 * expm1(difference + half_width);
    return estimate;
}
