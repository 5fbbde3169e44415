/* The schedule is the order of a campaign's trials. Each round has one trial of every variant. */
#pragma once

#include "plan/variant.h"

typedef struct {
    int round; /* the round's number, from 1 */
    const Variant *variant;
    bool is_profiled; /* whether that is one of the profiled rounds, which follow the judged ones */
} ScheduledTrial;

/*
 * Returns a GArray of ScheduledTrial. Odd rounds are shuffled, from the seed and the round's number
 * alone. Each even round reverses the one before it, which cancels steady drift.
 */
GArray *schedule_new(const GPtrArray *variants, int rounds, int64_t seed);
