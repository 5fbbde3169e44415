/* How far a campaign has come, which the scheduler reads from its trials and their folders. */
#pragma once

#include "plan/plan.h"
#include "store/record.h"

/* A trial that is still to be run. */
typedef struct {
    ScheduledTrial scheduled;
    unsigned number;    /* its place in the whole schedule, from 1 */
    int round_attempt;  /* from 1, and one more each time that its round starts afresh */
    int attempt;        /* the number of its first attempt that is not stored */
    int failures;       /* the number of its stored failures in this attempt at the round */
    bool was_under_way; /* labrun was killed after `attempt` had begun */
} PendingTrial;

typedef struct CampaignProgress CampaignProgress;

/*
 * Describes the judged or the profiled rounds up to `last_round`. The result borrows from the
 * arguments. `so_far` is NULL if nothing is stored yet.
 */
CampaignProgress *campaign_progress_new(const Plan *plan, int last_round, bool of_profile,
                                        const char *results, const CampaignRecord *so_far);
void campaign_progress_free(CampaignProgress *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CampaignProgress, campaign_progress_free)

/* Counts the trials of those rounds that have neither succeeded nor failed for good. */
unsigned campaign_progress_count_unfinished(const CampaignProgress *state, RoundRange rounds);
/* Returns the machine that left one of those rounds half done, or NULL. */
const char *campaign_progress_begun_on(const CampaignProgress *state, RoundRange rounds);
/*
 * Lists, as PendingTrial, what `machine` must run to finish those rounds. A round that another
 * machine left half done starts afresh, since only trials from one machine can be compared. With
 * `whole`, so does any round that is half done.
 */
GArray *campaign_progress_pending(const CampaignProgress *state, RoundRange rounds,
                                  const char *machine, bool whole);
