/* What `run` and `resume` do once they have a plan. */
#pragma once

#include "cli/cli.h"
#include "cli/experiment.h"
#include "store/record.h"

/* Opens the target, runs the trials, and gives it back. `earlier` is as in CampaignOptions. */
bool conduct_campaign(Experiment *experiment, Plan *plan, const char *results,
                      const CampaignRecord *earlier, GError **error);
/* Leaves the warnings and the HTML report in the folder, and prints the report. */
ExitCode conclude_campaign(const char *results, Format format, GError **error);
