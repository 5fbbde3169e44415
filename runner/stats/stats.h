/*
 * Estimates from samples: means, effects with their intervals, differences between groups, and
 * trends. docs/method/statistics.md gives the reasons for each test. NAN marks a missing figure.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNIFICANCE 0.05

typedef struct {
    int n;
    double mean;      /* NAN for no values */
    double deviation; /* the sample's standard deviation; NAN for fewer than two values */
} Moments;

Moments stats_moments(const double *values, size_t count);

/* Two builds of one source differ by about this much, because their code lies differently. */
#define CODE_LAYOUT_PCT 1.0

/* What an estimate must allow for. {0} gives a plain t test. */
typedef struct {
    bool is_sequential; /* the figures decided the number of rounds; see stats/sequence.h */
    bool is_mirrored;   /* trials ran one after another, and each even round in reverse order */
    double layout_pct;  /* CODE_LAYOUT_PCT if the two sides are different builds, and else 0 */
} Allowances;

/*
 * The ratio of a subject to a baseline. The interval and p need at least two values, or
 * SEQUENCE_START if the estimate is sequential.
 */
typedef struct {
    Moments log_ratios;
    double effect_pct;
    double low_pct; /* the ends of the 95% interval */
    double high_pct;
    double p;          /* two-sided, against no effect */
    double p_cautious; /* at least p: it also allows for mirrored rounds and for code layout */
    Allowances allowances;
} Estimate;

bool estimate_has_interval(const Estimate *estimate);

/* Makes a paired t test from ln(subject / baseline), of which each round gives one. */
Estimate stats_estimate(const double *log_ratios, size_t count);
Estimate stats_estimate_with(const double *log_ratios, size_t count, Allowances allowances);

/*
 * Makes Welch's t test on the logarithms of two unpaired groups of values above zero. The effect is
 * the ratio of their geometric means. `log_ratios` describes the ratio of one value from each
 * group, and its n is the smaller count.
 */
Estimate welch_estimate(const double *values, size_t count, const double *baseline,
                        size_t baseline_count);

/*
 * Tests whether several groups share one mean, by a one-way analysis of variance. Empty groups are
 * left out. Returns NAN for fewer than two groups, or if no group has two values.
 */
double groups_differ_p(const Moments *groups, size_t count);

/* One slope through several groups of points, each at a level of its own. It starts as {0}. */
typedef struct {
    double xx; /* sums of products, each about its own group's mean */
    double xy;
    double yy;
    int freedom; /* the number of points less the number of groups */
} Trend;

void trend_add_group(Trend *trend, const double *x, const double *y, size_t count);
/* Returns the least-squares slope, or NAN if x never varies. */
double trend_slope(const Trend *trend);
/* Returns the two-sided p against a slope of zero, or NAN for too few points. */
double trend_p(const Trend *trend);
