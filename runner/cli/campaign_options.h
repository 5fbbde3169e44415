/* The options that `run`, `resume` and `shell` share. */
#pragma once

#include "campaign/experiment.h"
#include "cli/cli.h"

/* The options with which `run` and `shell` choose a matrix and a target. */
typedef struct {
    Experiment experiment;
    GPtrArray *kind_options; /* the state of each option that selects a kind of target */
} ExperimentOptions;

/*
 * Returns the entries of the shared options, followed by a command's `own`, which may be NULL.
 * Options that name hosts are left out unless the command `offers_hosts`.
 */
GOptionEntry *experiment_options_entries(ExperimentOptions *options, bool offers_hosts,
                                         const GOptionEntry *own);
/* Sets the experiment's kind of target and its hosts, once the arguments have been parsed. */
bool experiment_options_read(ExperimentOptions *options, GError **error);
void experiment_options_clear(ExperimentOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExperimentOptions, experiment_options_clear)

/* The entries for the CampaignOptions of `run` and `resume`. */
/* clang-format off */
#define CAMPAIGN_OPTIONS(options)                                                                  \
    {"retries", 0, 0, G_OPTION_ARG_FILENAME, &(options)->retries_text,                             \
     "of a trial that crashes, hangs or does not boot (1)", "N"},                                  \
    {"if-busy", 0, 0, G_OPTION_ARG_FILENAME, &(options)->if_busy_text,                             \
     "while another campaign measures here (wait)", "wait|refuse|share"}
/* clang-format on */

/* Turns the options' texts into values, once the arguments have been parsed. */
bool campaign_options_read(CampaignOptions *options, GError **error);
void campaign_options_clear(CampaignOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CampaignOptions, campaign_options_clear)
