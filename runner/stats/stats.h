/* The arithmetic of a comparison; docs/method.md has the reasons. NAN means "no such figure". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNIFICANCE 0.05

typedef struct {
    int n;
    double mean;      /* NAN for no values */
    double deviation; /* the sample's standard deviation; NAN for fewer than two */
} Moments;

Moments stats_moments(const double *values, size_t count);

typedef struct {
    Moments log_ratios;
    double effect_pct;
    double low_pct; /* the 95% interval, which needs two rounds, as does p */
    double high_pct;
    double p; /* two-sided, against no effect */
} Estimate;

/* From ln(variant / baseline), one for each round. */
Estimate stats_estimate(const double *log_ratios, size_t count);

/* Holm's correction, in place. A NAN is no test, and stays. Returns the number of tests. */
size_t stats_holm(double *p, size_t count);

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_EQUIVALENT,
    VERDICT_FASTER,
    VERDICT_SLOWER,
} Verdict;

static inline bool verdict_is_difference(Verdict verdict)
{
    return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
}

const char *verdict_name(Verdict verdict);
Verdict stats_verdict(const Estimate *estimate, double p_adjusted, double margin_pct);

/*
 * The rounds that give a new campaign an 80% chance of a verdict, if the effect and the noise are
 * as estimated and `tests` comparisons are made. Even, and above n. 0 where the noise is unknown,
 * or no campaign would do.
 */
int stats_rounds_needed(const Estimate *estimate, double margin_pct, size_t tests);
