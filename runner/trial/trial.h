/* One variant's turn: a fresh boot, its proof, and its measurements. */
#pragma once

#include "base/controller_lock.h"
#include "target/target.h"
#include "trial/forecast.h"

/* What the trials of a campaign share. */
typedef struct {
    const Plan *plan;
    Target *target;
    const char *results;
    const char *scratch;
    const ControllerLock *controller_lock; /* NULL where the controller's load does not matter */
    GPtrArray *boot_ids;                   /* every one seen so far */
    GHashTable *boot_failures; /* Variant -> how many of its latest trials never booted */
    bool is_shared;            /* with other machines */
    Forecast *forecast;
    double later_seconds;  /* that the trials after this one will take */
    double beyond_seconds; /* the part of that for rounds which are not yet handed out */
} TrialContext;

/*
 * Runs the trial at `index` of the schedule, and always returns its record. `error` is set where
 * the campaign cannot go on.
 */
TrialRecord *trial_run(TrialContext *context, unsigned index, int attempt, GError **error);
