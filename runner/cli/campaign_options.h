/* What `run` and `resume` do once they have a plan. */
#pragma once

#include "campaign/campaign.h"
#include "cli/cli.h"
#include "cli/experiment.h"

/* The options that both take. None of them is part of the experiment. */
typedef struct {
    char *retries_text;
    char *if_busy_text;
    int retries;
    IfBusy if_busy;
} CampaignOptions;

/* clang-format off */
#define CAMPAIGN_OPTIONS(campaign_options)                                                                   \
    {"retries", 0, 0, G_OPTION_ARG_FILENAME, &(campaign_options)->retries_text,                             \
     "of a trial that crashes, hangs or does not boot (1)", "N"},                                  \
    {"if-busy", 0, 0, G_OPTION_ARG_FILENAME, &(campaign_options)->if_busy_text,                             \
     "while another campaign measures here (wait)", "wait|refuse|share"}
/* clang-format on */

/* Turns the texts into values. */
bool campaign_options_read(CampaignOptions *campaign_options, GError **error);
void campaign_options_clear(CampaignOptions *campaign_options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CampaignOptions, campaign_options_clear)

/*
 * Opens the target, runs the trials, and gives it back. Of `campaign`, the caller sets `results`,
 * and what it takes to resume.
 */
bool run_and_report(const CampaignOptions *campaign_options, Experiment *experiment, Plan *plan,
                    Campaign *campaign, GError **error);
