/* A whole campaign: prepare once, then every trial of the schedule. */
#pragma once

#include "store/record.h"
#include "target/target.h"

typedef struct {
    const char *results;
    const char *scratch;
    double estimated_trial_seconds; /* for the time left, until trials have shown better */
    /* What `results` holds, to resume it; the caller has the folder locked. Else NULL. */
    const CampaignRecord *earlier;
} CampaignOptions;

/* A trial that fails is stored as such, and is no error. */
bool campaign_run(Plan *plan, Target *target, const CampaignOptions *options, GError **error);
