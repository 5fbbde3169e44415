/* One variant's turn: a fresh boot, its proof, and its measurements. */
#pragma once

#include "store/record.h"
#include "target/target.h"

/* What the trials of a campaign share. */
typedef struct {
    const Plan *plan;
    Target *target;
    const char *results;
    GPtrArray *boot_ids;      /* every one seen so far */
    GHashTable *failed_boots; /* Variant -> how many of its latest trials did not boot */
    double expected_end;      /* of the campaign, on the clock of now() */
} Lab;

/*
 * Runs the trial at `index` of the schedule, and always returns its record. `error` is set only
 * where the campaign cannot go on.
 */
TrialRecord *trial_run(Lab *lab, unsigned index, int attempt, GError **error);
