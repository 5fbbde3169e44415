/* A campaign on several hosts at once, with a process for each. */
#pragma once

#include "cli/campaign_options.h"

/* Each says what is wrong with it. Changes nothing. */
bool many_hosts_check(Experiment *experiment, Plan *plan, GError **error);
/* As run_and_report. A host that drops out is no error while the others finish its rounds. */
bool many_hosts_run(const CampaignOptions *campaign_options, Experiment *experiment, Plan *plan,
                    Campaign *campaign, GError **error);
