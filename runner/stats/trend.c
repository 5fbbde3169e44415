#include "stats/trend.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "stats/stats.h"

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
