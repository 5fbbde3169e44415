#include "results/campaign_progress.h"

#include "base/file.h"
#include "results/results_record.h"

/* The latest attempt at a round. */
typedef struct {
    int attempt;
    const char *machine;
    bool was_begun_again; /* by a machine that was killed before it stored a trial */
} RoundState;

typedef struct {
    PendingTrial next;
    bool is_finished;
    bool is_good;
} TrialProgress;

struct CampaignProgress {
    unsigned trials_in_round;
    RoundState *rounds;    /* by their number */
    TrialProgress *trials; /* as in the schedule */
};

static unsigned first_trial(const CampaignProgress *campaign_progress, int round)
{
    return (round - 1) * campaign_progress->trials_in_round;
}

static void note_round(CampaignProgress *campaign_progress, const TrialRecord *trial)
{
    RoundState *round = &campaign_progress->rounds[trial->round];
    if (trial->round_attempt > round->attempt)
        *round = (RoundState){.attempt = trial->round_attempt};
    if (trial->round_attempt == round->attempt && trial->machine)
        round->machine = trial->machine;
}

static void note_trial(TrialProgress *scheduled, const RoundState *round, const TrialRecord *trial)
{
    scheduled->next.attempt = trial->attempt + 1;
    if (trial->round_attempt == round->attempt) {
        scheduled->next.failures += trial->status == TRIAL_FAILED;
        scheduled->is_finished = trial->status != TRIAL_INTERRUPTED;
        scheduled->is_good = scheduled->is_good || trial->status == TRIAL_OK;
    }
}

static void note_trials(CampaignProgress *campaign_progress, const Plan *plan,
                        const CampaignRecord *earlier)
{
    const RoundRange all = {1, plan->matrix->rounds};
    FOR_EACH (const TrialRecord, trial, earlier->trials)
        if (range_holds(all, trial->round))
            note_round(campaign_progress, trial);
    FOR_EACH (const TrialRecord, trial, earlier->trials) {
        for (unsigned i = 0;
             range_holds(all, trial->round) && i < campaign_progress->trials_in_round; i++) {
            const unsigned index = first_trial(campaign_progress, trial->round) + i;
            if (streq(g_array_index(plan->schedule, ScheduledTrial, index).variant->name,
                      trial->variant))
                note_trial(&campaign_progress->trials[index],
                           &campaign_progress->rounds[trial->round], trial);
        }
    }
}

/* An attempt makes its folder first, and its record last. */
static void note_folders(CampaignProgress *campaign_progress, const Plan *plan, const char *results)
{
    for (unsigned index = 0; index < plan->schedule->len; index++) {
        TrialProgress *scheduled = &campaign_progress->trials[index];
        const ScheduledTrial *planned = &g_array_index(plan->schedule, ScheduledTrial, index);
        g_autofree char *name = results_trial_folder(planned, index + 1, scheduled->next.attempt);
        g_autofree char *folder = path_join(results, name);
        scheduled->next.was_under_way = file_exists(folder);
        scheduled->is_finished = scheduled->is_finished && !scheduled->next.was_under_way;
        if (scheduled->is_good && scheduled->next.was_under_way)
            campaign_progress->rounds[planned->round].was_begun_again = true;
    }
}

CampaignProgress *campaign_progress_new(const Plan *plan, const char *results,
                                        const CampaignRecord *earlier)
{
    CampaignProgress *campaign_progress = g_new(CampaignProgress, 1);
    *campaign_progress =
        (CampaignProgress){plan->variants->len, g_new0(RoundState, plan->matrix->rounds + 1),
                           g_new(TrialProgress, plan->schedule->len)};
    for (int round = 0; round <= plan->matrix->rounds; round++)
        campaign_progress->rounds[round] = (RoundState){.attempt = 1};
    for (unsigned index = 0; index < plan->schedule->len; index++)
        campaign_progress->trials[index] = (TrialProgress){.next = {.index = index, .attempt = 1}};
    if (earlier) {
        note_trials(campaign_progress, plan, earlier);
        note_folders(campaign_progress, plan, results);
    }
    return campaign_progress;
}

void campaign_progress_free(CampaignProgress *campaign_progress)
{
    g_free(campaign_progress->rounds);
    g_free(campaign_progress->trials);
    g_free(campaign_progress);
}

unsigned campaign_progress_count_unfinished(const CampaignProgress *campaign_progress,
                                            RoundRange rounds)
{
    unsigned count = 0;
    for (unsigned index = first_trial(campaign_progress, rounds.first);
         index < first_trial(campaign_progress, rounds.last + 1); index++)
        count += !campaign_progress->trials[index].is_finished;
    return count;
}

const char *campaign_progress_begun_on(const CampaignProgress *campaign_progress, RoundRange rounds)
{
    for (int round = rounds.first; round <= rounds.last; round++)
        if (campaign_progress->rounds[round].machine &&
            campaign_progress_count_unfinished(campaign_progress, (RoundRange){round, round}) > 0)
            return campaign_progress->rounds[round].machine;
    return NULL;
}

GArray *campaign_progress_pending(const CampaignProgress *campaign_progress, RoundRange rounds,
                                  const char *machine)
{
    GArray *pending = g_array_new(false, false, sizeof(PendingTrial));
    for (int round = rounds.first; round <= rounds.last; round++) {
        const char *begun_on =
            campaign_progress_begun_on(campaign_progress, (RoundRange){round, round});
        const bool starts_afresh = (begun_on && !streq(begun_on, machine)) ||
                                   campaign_progress->rounds[round].was_begun_again;
        for (unsigned index = first_trial(campaign_progress, round);
             index < first_trial(campaign_progress, round + 1); index++) {
            PendingTrial next = campaign_progress->trials[index].next;
            next.round_attempt = campaign_progress->rounds[round].attempt + starts_afresh;
            next.failures = starts_afresh ? 0 : next.failures;
            if (starts_afresh || !campaign_progress->trials[index].is_finished)
                g_array_append_val(pending, next);
        }
    }
    return pending;
}

const char *find_working_machine(const CampaignRecord *campaign, const char *variant,
                                 const char *machine)
{
    const char *other = NULL;
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        if (trial->status != TRIAL_OK || !streq(trial->variant, variant))
            continue;
        if (streq(trial->machine, machine))
            return NULL;
        other = trial->machine;
    }
    return other;
}
