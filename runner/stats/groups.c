#include "stats/groups.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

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
