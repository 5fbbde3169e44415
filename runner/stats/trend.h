/* One slope through several groups of points, each of which may lie at a level of its own. */
#pragma once

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    double xx; /* sums of products, each about its own group's mean */
    double xy;
    double yy;
    int freedom; /* points less groups */
} Trend;

void trend_add_group(Trend *trend, const double *x, const double *y, size_t count);
/* By least squares; NAN where x never varies. */
double trend_slope(const Trend *trend);
/* Two-sided, against no slope; NAN for too few points. */
double trend_p(const Trend *trend);
