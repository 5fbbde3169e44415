/* One variant's turn: a fresh boot, its proof, and its measurements. */
#pragma once

#include "base/presence.h"
#include "campaign/forecast.h"
#include "target/target.h"

/* What the trials of a campaign share. */
typedef struct {
    const Plan *plan;
    Target *target;
    const char *results;
    const char *scratch;
    const Presence *presence; /* NULL where the controller's load does not matter */
    GPtrArray *boot_ids;      /* every one seen so far */
    GHashTable *bootless;     /* Variant -> how many of its latest trials never booted */
    bool is_shared;           /* with other machines */
    Forecast *forecast;
    double later_seconds;  /* that the trials after this one will take */
    double beyond_seconds; /* the part of that for rounds which are not yet handed out */
} Lab;

typedef struct {
    TrialRecord *record; /* never NULL; the caller frees it */
    bool was_mishap;     /* it failed in a way that another attempt may escape */
    bool failed_to_boot;
} TrialOutcome;

/* Runs the trial at `index` of the schedule. `error` is set where the campaign cannot go on. */
TrialOutcome trial_run(Lab *lab, unsigned index, int attempt, GError **error);
