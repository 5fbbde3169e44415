#include "stats/sequence.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* A greater height would overflow, and its level is zero already. */
#define MOST_LOG_HEIGHT 600

/* Returns the chance that noise ever crosses a boundary. `t` is where the boundary begins. */
static double level_of(double log_height)
{
    const int freedom = SEQUENCE_START - 1;
    const double t = sqrt(freedom * expm1(fmin(log_height, MOST_LOG_HEIGHT)));
    return 2 * (gsl_cdf_tdist_Q(t, freedom) + t * gsl_ran_tdist_pdf(t, freedom));
}

double sequence_p(double t, int n)
{
    const double log_height =
        (n * log1p(t * t / (n - 1)) + log((double)SEQUENCE_START / n)) / SEQUENCE_START;
    return log_height > 0 ? level_of(log_height) : 1;
}

SequenceBoundary sequence_boundary(double alpha)
{
    /* The level falls as the boundary rises, and is below any alpha in use at a height of 64. */
    double low = 0;
    double high = 64;
    while (high - low > 1e-13) {
        const double middle = (low + high) / 2;
        if (level_of(middle) > alpha)
            low = middle;
        else
            high = middle;
    }
    return (SequenceBoundary){high};
}

double sequence_critical(SequenceBoundary boundary, int n)
{
    const double growth = log((double)n / SEQUENCE_START);
    return sqrt((n - 1) * expm1((SEQUENCE_START * boundary.log_height + growth) / n));
}
