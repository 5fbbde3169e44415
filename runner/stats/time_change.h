/*
 * Tests of the change in a sampled time, such as that of one function, and their correction for
 * many such tests. docs/method/profiles.md gives the reasons. NAN marks a missing figure.
 */
#pragma once

#include "stats/stats.h"

/* The two sides' times in one round. Either may be 0. */
typedef struct {
    double subject;
    double baseline;
    double variance; /* the variance that the chance of sampling alone gives their difference */
} TimePair;

typedef struct {
    int n;
    double subject; /* the means over the rounds */
    double baseline;
    double change;
    double low; /* the ends of the change's 95% interval */
    double high;
    double p;          /* two-sided, from the differences; it agrees with the interval */
    double p_relative; /* two-sided, from each difference as a share of the two times' sum */
} TimeChange;

TimeChange time_change_estimate(const TimePair *pairs, size_t count, bool is_sequential);

/*
 * Corrects one of `family_count` families of changes, and fills `p_adjusted`. Noise gets any of all
 * the families below a level with a chance of at most that level.
 */
void time_changes_adjust(const TimeChange *changes, size_t count, size_t family_count,
                         double *p_adjusted);
