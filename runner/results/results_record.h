/* What opens a campaign's results, and a trial's. */
#pragma once

#include "store/store.h"
#include "target/target.h"

/*
 * Fills a claimed folder: the contents of `inputs`, the lock of each system, and the database.
 * Other machines may join results that are shared.
 */
Store *results_create(const char *folder, const char *inputs, const Plan *plan, Target *target,
                      bool is_shared, GError **error);
/* Refuses a plan or a target that is no longer the one of `earlier`. */
Store *results_reopen(const char *folder, const CampaignRecord *earlier, const Plan *plan,
                      Target *target, GError **error);
/* Before a resumed campaign prepares: has its setups find the data that they loaded then. */
void results_recall_data(const char *folder, const CampaignRecord *earlier, const Plan *plan);

/* Relative to the results. */
char *results_trial_folder(const ScheduledTrial *scheduled, unsigned number, int attempt);
TrialRecord *results_begin_trial(const Target *target, const ScheduledTrial *scheduled,
                                 unsigned number, int attempt);
