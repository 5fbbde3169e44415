#include "stats/stats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/lab.h"
#include "stats/sequence.h"

/*
 * Noise that lingers from one trial to the next makes a round and its mirror image err alike. If
 * the noise is autoregressive of order one, their correlation stays below this at any strength.
 */
#define MOST_MIRROR_CORRELATION (1.0 / 6)

Moments stats_moments(const double *values, size_t count)
{
    return (Moments){
        .n = (int)count,
        .mean = count > 0 ? gsl_stats_mean(values, 1, count) : NAN,
        .deviation = count > 1 ? gsl_stats_sd(values, 1, count) : NAN,
    };
}

bool estimate_has_interval(const Estimate *estimate)
{
    return estimate->log_ratios.n >= (estimate->allowances.is_sequential ? SEQUENCE_START : 2);
}

/* Returns the two-sided p of a mean that lies `distance` beyond what needs no explanation. */
static double p_of(const Estimate *estimate, double distance, double standard_error, double freedom)
{
    if (!(standard_error > 0))
        return distance > 0 ? 0 : 1;
    const double t = fmax(distance, 0) / standard_error;
    return estimate->allowances.is_sequential ? sequence_p(t, estimate->log_ratios.n)
                                              : 2 * gsl_cdf_tdist_Q(t, freedom);
}

/*
 * Returns the most by which mirrored rounds understate a standard error: their mean varies more,
 * and they differ less from each other. The sequence's intervals are wide enough to need no factor.
 */
static double mirror_factor(const Estimate *estimate)
{
    if (!estimate->allowances.is_mirrored || estimate->allowances.is_sequential)
        return 1;
    return sqrt((1 + MOST_MIRROR_CORRELATION) /
                (1 - MOST_MIRROR_CORRELATION / (estimate->log_ratios.n - 1)));
}

/* Makes a t test of the mean log ratio. */
static Estimate t_test(Moments log_ratios, double standard_error, double freedom,
                       Allowances allowances)
{
    const double mean = log_ratios.mean;
    Estimate estimate = {log_ratios, 100 * expm1(mean), NAN, NAN, NAN, NAN, allowances};
    if (!estimate_has_interval(&estimate))
        return estimate;

    double half_width = 0;
    if (standard_error > 0)
        half_width = standard_error * (allowances.is_sequential
                                           ? sequence_critical(SEQUENCE_BOUNDARY_95, log_ratios.n)
                                           : gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, freedom));
    estimate.low_pct = 100 * expm1(mean - half_width);
    estimate.high_pct = 100 * expm1(mean + half_width);
    estimate.p = p_of(&estimate, fabs(mean), standard_error, freedom);

    const double layout = fabs(log1p(copysign(allowances.layout_pct / 100, mean)));
    estimate.p_cautious =
        p_of(&estimate, fabs(mean) - layout, standard_error * mirror_factor(&estimate), freedom);
    return estimate;
}

Estimate stats_estimate(const double *log_ratios, size_t count)
{
    return stats_estimate_with(log_ratios, count, (Allowances){0});
}

Estimate stats_estimate_with(const double *log_ratios, size_t count, Allowances allowances)
{
    const Moments moments = stats_moments(log_ratios, count);
    return t_test(moments, moments.deviation / sqrt(moments.n), moments.n - 1, allowances);
}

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
    const Moments log_ratios = {MIN(a.n, b.n), a.mean - b.mean, hypot(a.deviation, b.deviation)};
    const double variance_a = square(a.deviation) / a.n;
    const double variance_b = square(b.deviation) / b.n;
    const double freedom = square(variance_a + variance_b) /
                           (square(variance_a) / (a.n - 1) + square(variance_b) / (b.n - 1));
    return t_test(log_ratios, sqrt(variance_a + variance_b), freedom, (Allowances){0});
}

double groups_differ_p(const Moments *groups, size_t count)
{
    int filled = 0;
    int values = 0;
    double sum = 0;
    for (const Moments *group = groups; group < groups + count; group++) {
        filled += group->n > 0;
        values += group->n;
        sum += group->n > 0 ? group->n * group->mean : 0;
    }
    if (filled < 2 || values == filled)
        return NAN;

    double between = 0;
    double within = 0;
    for (const Moments *group = groups; group < groups + count; group++) {
        between += group->n > 0 ? group->n * pow(group->mean - sum / values, 2) : 0;
        within += group->n > 1 ? (group->n - 1) * pow(group->deviation, 2) : 0;
    }
    if (within == 0)
        return between > 0 ? 0 : 1;
    const double f = (between / (filled - 1)) / (within / (values - filled));
    return gsl_cdf_fdist_Q(f, filled - 1, values - filled);
}

void trend_add_group(Trend *trend, const double *x, const double *y, size_t count)
{
    if (count < 2)
        return;
    const double mean_x = stats_moments(x, count).mean;
    const double mean_y = stats_moments(y, count).mean;
    for (size_t i = 0; i < count; i++) {
        trend->xx += (x[i] - mean_x) * (x[i] - mean_x);
        trend->xy += (x[i] - mean_x) * (y[i] - mean_y);
        trend->yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
    trend->freedom += (int)count - 1;
}

double trend_slope(const Trend *trend)
{
    return trend->xx > 0 ? trend->xy / trend->xx : NAN;
}

double trend_p(const Trend *trend)
{
    const double slope = trend_slope(trend);
    const int freedom = trend->freedom - 1;
    if (isnan(slope) || freedom < 1)
        return NAN;
    const double unexplained = trend->yy - slope * trend->xy;
    if (unexplained <= 0)
        return slope == 0 ? 1 : 0;
    return 2 * gsl_cdf_tdist_Q(fabs(slope) / sqrt(unexplained / freedom / trend->xx), freedom);
}
