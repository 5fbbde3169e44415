/* A campaign on several hosts at once, with a process for each. */
#pragma once

#include "cli/campaign_options.h"

/* Each says what is wrong with it. Changes nothing. */
bool many_hosts_check(Experiment *experiment, Plan *plan, GError **error);
/* As conduct_campaign. A host that drops out is no error while the others finish its rounds. */
bool many_hosts_conduct(const Conduct *conduct, Experiment *experiment, Plan *plan,
                        Campaign *campaign, GError **error);
