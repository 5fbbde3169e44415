/*
 * Checks, runs, resumes and extends an experiment on all its machines. With one machine, the work
 * is done in this process. With several hosts, each gets a process of its own, and they share the
 * rounds.
 */
#pragma once

#include "campaign/experiment.h"

/* Refuses a machine that is not fit for the plan, and changes nothing on any. */
bool fleet_check(Experiment *experiment, Plan *plan, GError **error);

/*
 * Runs a new campaign. `*results` names its folder, or is NULL for the default folder, whose name
 * is then stored there. A host that drops out is no error if the others finish its rounds.
 */
bool fleet_run(Experiment *experiment, Plan *plan, const CampaignOptions *options, char **results,
               GError **error);

/*
 * Runs the trials that the campaign in `folder` still lacks. `other_hosts` replaces the hosts that
 * it had, and may be NULL.
 */
bool fleet_resume(char *folder, GStrv other_hosts, const CampaignOptions *options, GError **error);

/* What `labrun extend` was asked to add. */
typedef struct {
    int rounds;            /* 0 for rounds until a verdict */
    double budget_seconds; /* 0 for the matrix's budget, or for none if `rounds` is a number */
    int profile_rounds;
    bool adds_judged_rounds; /* if not, the first two fields are unused */
} Extension;

/* Adds rounds to the finished campaign in `folder`. Judged rounds make it sequential. */
bool fleet_extend(char *folder, Extension extension, GStrv other_hosts,
                  const CampaignOptions *options, GError **error);
