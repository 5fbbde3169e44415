/* Tells whether two runs belong to one experiment, so that their trials may be combined. */
#pragma once

#include "store/record.h"
#include "target/target.h"

/* This hash is equal for campaigns that measure the same thing, whatever their seeds and rounds. */
char *experiment_sha256(const Plan *plan, Target *target);
/* Hashes the experiment and its listed software, which a machine must keep in shared results. */
char *machine_experiment_sha256(const CampaignRecord *campaign);
/* Hashes the matrix saved in `folder`, however it is spelt, and the software, but no machine. */
char *design_sha256(const char *folder, const Plan *plan, Target *target);

/* Says why `target`, whose record is `now`, may not add trials to `then`. NULL means it may. */
char *find_change(const CampaignRecord *then, const CampaignRecord *now, const Target *target);
/* Says why two records are not parts of one schedule. NULL means that they are. */
char *find_other_design(const CampaignRecord *a, const CampaignRecord *b);
