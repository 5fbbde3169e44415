/*
 * Finds where a series of campaigns changed its level. Campaigns of different nights differ by more
 * than their own intervals suggest, so a change is tested against the scatter between campaigns.
 * docs/method/bisection.md has the method.
 */
#pragma once

#include "base/lab.h"

/* One campaign alone is no level. */
#define SHORTEST_LEVEL 2
#define FEWEST_FOR_A_CHANGE (2 * SHORTEST_LEVEL)

typedef struct {
    double value;          /* the logarithm of one campaign's figure */
    double standard_error; /* from the campaign's own rounds, or NAN */
    bool follows_break;    /* something is known to have changed since the reading before */

    /* change_points_find() fills in the rest. */
    bool is_outlier; /* the reading stands alone, and so is no part of any level */
    double level;    /* the mean of the readings between the changes around this one */
} Reading;

typedef struct {
    unsigned before; /* the last reading of the old level */
    unsigned after;  /* the first of the new one */
    /* Noise blurs the place. The change lies between these two readings with 95% confidence. */
    unsigned earliest;
    unsigned latest;
    double effect_pct;
    double low_pct; /* NAN where the readings are too few for an interval */
    double high_pct;
    bool is_break; /* the place was given, and not found */
    bool is_shown; /* the level is shown to have changed, as it always is at a place that was found
                    */
} ChangePoint;

/* Returns ChangePoints in order. Pure noise has one that is no break with a chance below `alpha`.
 */
GArray *change_points_find(Reading *readings, unsigned count, double alpha, double margin_pct);
