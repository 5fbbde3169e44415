/*
 * An experiment is a matrix with the options that say how and where to run it. This module takes
 * one to a plan (experiment.c), and runs that plan on one target (experiment_run.c).
 */
#pragma once

#include "campaign/campaign.h"

/* The options hold the text that the user gave, or NULL. experiment_plan checks them. */
typedef struct {
    char *matrix;              /* a name, a file, or a results folder to rerun */
    const char *matrix_folder; /* the results folder to resume, in place of `matrix` */
    gboolean quick;
    gboolean profile;
    char *profile_rounds;
    GStrv sets;
    GStrv varies;
    GStrv scripts;
    char *query;
    char *setup;
    char *rounds;
    char *budget;
    char *slice;
    char *duration;
    char *metric;
    char *seed;
    char *shard;
    GStrv only;
    GStrv hosts;
    char *accel_name;
    char *libvirt_uri;
    const MatrixEdit *edit; /* the command's own change to the matrix, or NULL */

    /* The caller sets the request's `kind` and `is_submitted`, and experiment_plan the rest. */
    TargetRequest target;
    GPtrArray *host_list; /* the HostSettings of `hosts`, which experiment_plan reads */
} Experiment;

void experiment_clear(Experiment *experiment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Experiment, experiment_clear)

/*
 * Fills in the experiment that resumes `campaign`, whose results are in `folder`. `other_hosts`
 * replaces the hosts that the campaign had, and may be NULL.
 */
bool experiment_from_results(Experiment *experiment, const CampaignRecord *campaign,
                             const char *folder, GStrv other_hosts, GError **error);

/* Fails with all the mistakes that can be found on the controller. Prints the plan's warnings. */
Plan *experiment_plan(Experiment *experiment, GError **error);
bool experiment_has_many_hosts(const Experiment *experiment);

/* The options that control a campaign but are no part of its experiment. */
typedef struct {
    int retries;
    IfBusy if_busy;
    char *retries_text;           /* the argument of --retries, or NULL */
    char *if_busy_text;           /* the argument of --if-busy, or NULL */
    const Supervisor *supervisor; /* NULL unless the campaign is a step of something larger */
    /* A folder in which PostgreSQL's build trees stay from one campaign to the next, or NULL. */
    const char *kept_trees;
} CampaignOptions;

/* Refuses a machine that is not fit for the plan, and changes nothing on it. */
bool experiment_check_machine(Experiment *experiment, Plan *plan, GError **error);
/* Undoes what a killed campaign left on the experiment's machine, such as a host's test boot. */
bool experiment_recover(const Experiment *experiment, GError **error);

/*
 * Opens the target, runs the trials, and restores the target. In `campaign`, the caller sets
 * `results` and the fields for resuming and for a group of hosts.
 */
bool experiment_run(Experiment *experiment, Plan *plan, const CampaignOptions *options,
                    Campaign *campaign, GError **error);
/* Opens the target, and a shell on the plan's one variant. `proven` tells if its proof held. */
bool experiment_open_shell(Experiment *experiment, Plan *plan, bool *proven, GError **error);

/* Prints the line with which a new campaign begins. `where` names its machines. */
void announce_campaign(const Plan *plan, const char *where);
/* Ends what killed runs left behind, which would take memory and CPU time from a new campaign. */
void clean_up_after_killed_runs(void);
