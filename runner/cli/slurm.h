/* --slurm: a job array with a task for each shard, and a job after it that merges them. */
#pragma once

#include "cli/campaign_options.h"

typedef struct {
    gboolean wanted;
    char *shards;
    GStrv sbatch;
} SlurmOptions;

void slurm_options_clear(SlurmOptions *options);
bool slurm_check_options(const SlurmOptions *options, const Experiment *experiment, GError **error);
/* All that can be known without submitting. `out` may be NULL. */
bool slurm_check(const SlurmOptions *options, const Plan *plan, const char *out, GError **error);

typedef struct {
    const SlurmOptions *options;
    const Experiment *experiment;
    const CampaignOptions *campaign_options;
    const Plan *plan;
    const char *out; /* NULL for the default */
} SlurmRequest;

/* These two print the jobs' ids, and do not wait for them. */
bool slurm_submit(const SlurmRequest *request, Format format, GError **error);
bool slurm_submit_again(const char *folder, const CampaignOptions *campaign_options, Format format,
                        GError **error);
bool slurm_awaits_merge(const char *folder);
