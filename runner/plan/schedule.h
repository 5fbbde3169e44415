/* The order of a campaign's trials. */
#pragma once

#include "plan/variant.h"

typedef struct {
    int round; /* from 1 */
    const Variant *variant;
} ScheduledTrial;

/*
 * A GArray of ScheduledTrial. Odd rounds are shuffled, from the seed and the round's number alone.
 * Each even round reverses the one before it, which cancels steady drift.
 */
GArray *schedule_new(const GPtrArray *variants, int rounds, int64_t seed);
