/* The trials of a schedule that are still to be run. */
#pragma once

#include "plan/plan.h"
#include "store/record.h"

typedef struct {
    unsigned index; /* in the schedule */
    int round_attempt;
    int attempt;        /* the first that is not on record */
    int failures;       /* of those that are, in this attempt at the round */
    bool was_under_way; /* that attempt began, and labrun was killed */
} PendingTrial;

/* How far a campaign has come. It borrows its arguments. */
typedef struct CampaignProgress CampaignProgress;

/* `earlier` is NULL for a new campaign. */
CampaignProgress *campaign_progress_new(const Plan *plan, const char *results,
                                        const CampaignRecord *earlier);
void campaign_progress_free(CampaignProgress *campaign_progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CampaignProgress, campaign_progress_free)

/* The trials of those rounds that have not finished, well or badly. */
unsigned campaign_progress_count_unfinished(const CampaignProgress *campaign_progress,
                                            RoundRange rounds);
/* The machine that left one of those rounds half done, or NULL. */
const char *campaign_progress_begun_on(const CampaignProgress *campaign_progress,
                                       RoundRange rounds);
/*
 * A GArray of PendingTrial: what `machine` must run to finish those rounds. One that another
 * machine left half done starts afresh, since trials pair only on one machine.
 */
GArray *campaign_progress_pending(const CampaignProgress *campaign_progress, RoundRange rounds,
                                  const char *machine);

/* A machine that has had a good trial of the variant, unless `machine` itself has; or NULL. */
const char *find_working_machine(const CampaignRecord *campaign, const char *variant,
                                 const char *machine);
