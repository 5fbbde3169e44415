/*
 * Runs trials from top to bottom. A trial usually runs alone. Under slices, the trials of a round
 * go through each stage one after the other, and their loads then run together, in turns.
 */
#pragma once

#include "trial/trial.h"

typedef struct {
    const ScheduledTrial *scheduled;
    unsigned number; /* the trial's place in the schedule, from 1 */
    int attempt;
} TrialRequest;

/*
 * Runs one attempt at each TrialRequest, stops the target, and always returns their TrialRecords in
 * the same order. Several trials need a `slice_ms`. Sets `error` only if the campaign cannot go on.
 *
 * Where `slice: auto` meets a distortion, the trials end as interrupted, with CAUSE_SLICES_DISTORT.
 */
GPtrArray *trial_group_run(TrialContext *context, const GArray *requests, int slice_ms,
                           GError **error);
