/* A campaign's results folder, and the records that open a campaign and a trial. */
#pragma once

#include "base/file.h"
#include "store/store.h"
#include "target/target.h"

/* results/MATRIX-DATE-TIME */
char *results_default_folder(const Matrix *matrix);
/* Refuses a folder in which we would overwrite anything, or cannot write. Changes nothing. */
bool results_check_free(const char *folder, GError **error);

/* Keeps other campaigns out of a folder until the result is closed; -1 on failure. */
Fd results_lock(const char *folder, GError **error);

/* Fills the folder, with the database, the contents of `inputs`, and the lock of each system. */
Store *results_create(const char *folder, const char *inputs, const Plan *plan, Target *target,
                      GError **error);
/* Refuses a plan or a target that is no longer the one of `earlier`. */
Store *results_reopen(const char *folder, const CampaignRecord *earlier, const Plan *plan,
                      Target *target, GError **error);
TrialRecord *results_begin_trial(const Target *target, const Turn *turn, unsigned number,
                                 int attempt);
