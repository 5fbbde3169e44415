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
} Conduct;

/* clang-format off */
#define CONDUCT_OPTIONS(conduct)                                                                   \
    {"retries", 0, 0, G_OPTION_ARG_FILENAME, &(conduct)->retries_text,                             \
     "of a trial that crashes, hangs or does not boot (1)", "N"},                                  \
    {"if-busy", 0, 0, G_OPTION_ARG_FILENAME, &(conduct)->if_busy_text,                             \
     "while another campaign measures here (wait)", "wait|refuse|share"}
/* clang-format on */

/* Turns the texts into values. */
bool conduct_read_options(Conduct *conduct, GError **error);
void conduct_clear(Conduct *conduct);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conduct, conduct_clear)

/*
 * Opens the target, runs the trials, and gives it back. Of `campaign`, the caller sets `results`,
 * and what it takes to resume.
 */
bool conduct_campaign(const Conduct *conduct, Experiment *experiment, Plan *plan,
                      Campaign *campaign, GError **error);
