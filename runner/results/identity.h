/* Whether two runs are of one experiment, so that their trials may stand side by side. */
#pragma once

#include "store/record.h"
#include "target/target.h"

/* Equal for two campaigns whose trials measure the same thing, whatever their seeds and rounds. */
char *experiment_sha256(const Plan *plan, Target *target);
/* What one of several machines must keep to: the experiment, with the software that it lists. */
char *machine_experiment_sha256(const CampaignRecord *campaign);
/* Of the matrix saved in `folder`, however spelt, and of the software; not of the machine. */
char *design_sha256(const char *folder, const Plan *plan, Target *target);

/* Why `target`, on which the campaign would be `now`, may not add to `then`; or NULL. */
char *find_change(const CampaignRecord *then, const CampaignRecord *now, const Target *target);
/* Why two records are not parts of one schedule; or NULL. */
char *find_other_design(const CampaignRecord *a, const CampaignRecord *b);
