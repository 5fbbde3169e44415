/* Turns a plan and a target into the records that begin a campaign's results, and a trial's. */
#pragma once

#include "store/store.h"
#include "target/target.h"

/*
 * Fills a locked folder with the contents of `inputs`, each image's lock file, and the database.
 * Other machines may join results that are shared.
 */
Store *results_create(const char *folder, const char *inputs, const Plan *plan, Target *target,
                      bool is_shared, GError **error);
/* Opens results to add trials. Refuses a plan or a target that differs from that of `earlier`. */
Store *results_reopen(const char *folder, const CampaignRecord *earlier, const Plan *plan,
                      Target *target, GError **error);
/*
 * Does the same, and begins the stages in results that are finished. Either of them may be NULL. A
 * refusal changes nothing.
 */
Store *results_extend(const char *folder, const CampaignRecord *earlier, const StageRecord *stage,
                      const ProfileStage *profile, const Plan *plan, Target *target,
                      GError **error);
/* Lets a resumed campaign's setups find the data that they loaded. Call it before preparing. */
void results_recall_data(const char *folder, const CampaignRecord *earlier, const Plan *plan);

/* Returns the folder of an attempt's logs, relative to the results. */
char *results_trial_folder(const ScheduledTrial *scheduled, unsigned number, int attempt);
TrialRecord *results_begin_trial(const Target *target, const ScheduledTrial *scheduled,
                                 unsigned number, int attempt);
