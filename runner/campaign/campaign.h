/* A whole campaign: prepare once, then every trial of the schedule. */
#pragma once

#include "base/workspace.h"
#include "campaign/attempts.h"
#include "campaign/scheduler.h"
#include "results/results_folder.h"

typedef struct {
    char *results;                  /* NULL for the default, which is set once it is made */
    int retries;                    /* of each trial, after mishaps */
    double estimated_trial_seconds; /* for the time left, until trials have shown better */
    const Workspace *workspace;
    const ControllerLock *controller_lock;

    /* To resume: what `results` holds, and the caller's hold on it. Else NULL. */
    const CampaignRecord *earlier;
    ResultsLock *results_lock;

    const HostGroup
        *group; /* NULL where no other host works on it now. Else the caller holds `results` */

    /* The unit tests' stand-in for the steps of a trial; NULL for the real steps. */
    bool (*run_steps)(Trial *trial, GError **error);
} Campaign;

/* A trial that fails is stored as such, and is no error. */
bool campaign_run(Campaign *campaign, Plan *plan, Target *target, GError **error);
/* Appends the command that resumes it to `error`, and returns false. */
bool campaign_say_how_to_go_on(const Campaign *campaign, GError **error);
