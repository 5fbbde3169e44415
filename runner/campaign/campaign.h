/* A whole campaign: it prepares the target once, opens the results, and runs the trial loop. */
#pragma once

#include "base/workspace.h"
#include "campaign/scheduler.h"
#include "results/results_folder.h"
#include "store/store.h"
#include "trial/trial.h"

typedef struct {
    char *results; /* the results folder; if NULL, campaign_run makes one and sets its name */
    int retries;   /* the most retries that each trial gets */
    double estimated_trial_seconds; /* the basis of the time left, until a trial has run */
    const Workspace *workspace;
    const ControllerLock *controller_lock;
    const Supervisor *supervisor; /* if not NULL, its owner tells the user how to go on */

    /* To resume, the caller locks the results and reads them. Otherwise both fields are NULL. */
    const CampaignRecord *earlier;
    ResultsLock *results_lock;
    /* To extend, the caller also gives one or both of these stages. Otherwise they are NULL. */
    const StageRecord *new_stage;
    const ProfileStage *new_profile;

    /* The hosts that share the campaign, or NULL. With a group, the caller locks the results. */
    const HostGroup *group;

    /* The unit tests' stand-in for the steps of a trial; NULL for the real steps. */
    bool (*run_steps)(Trial *trial, GError **error);
} Campaign;

/* Runs or resumes the campaign. A trial that fails is stored as failed, and is no error. */
bool campaign_run(Campaign *campaign, Plan *plan, Target *target, GError **error);
/* Tells whether the campaign is an extension whose stages are not yet in the results `so_far`. */
bool campaign_awaits_stage(const Campaign *campaign, const CampaignRecord *so_far);
/* Appends the command that resumes the campaign to `error`, and returns false. */
bool campaign_say_how_to_go_on(const Campaign *campaign, GError **error);

/*
 * Sets up the plan's first variant as for its first measurement, and gives the user a shell there.
 * A failed proof is printed and clears `proven`, but is no error.
 */
bool debug_shell_run(Plan *plan, Target *target, const char *scratch, bool *proven, GError **error);
