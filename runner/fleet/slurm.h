/*
 * A campaign under Slurm: a job array with a task for each shard, and then a job that merges the
 * shards. labrun submits these jobs and does not wait for them.
 */
#pragma once

#include "campaign/experiment.h"
#include "fleet/slurm_submission.h"

typedef struct {
    const Experiment *experiment;
    const Plan *plan;
    const CampaignOptions *campaign_options;
    const char *out;           /* the results folder, or NULL for the default */
    const char *shards;        /* the argument of --shards, or NULL for the default */
    const char *const *sbatch; /* the user's options for sbatch, up to a NULL; or NULL */
} SlurmRequest;

/* Checks all that can be known without submitting. */
bool slurm_check(const SlurmRequest *request, GError **error);
Submission *slurm_submit(const SlurmRequest *request, GError **error);

/* Tells whether `folder` holds a submitted campaign whose shards have not been merged yet. */
bool slurm_awaits_merge(const char *folder);
/* Submits the unfinished shards of the campaign in `folder` again, and their merge. */
Submission *slurm_submit_again(const char *folder, const CampaignOptions *options, GError **error);
