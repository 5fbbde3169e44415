#include "campaign/campaign_progress.h"

#include "base/file.h"
#include "results/results_record.h"

/* The latest attempt at a round. */
typedef struct {
    int attempt;
    const char *machine;
    bool was_begun_again; /* a machine restarted the round, and was killed before storing a trial */
} RoundProgress;

typedef struct {
    PendingTrial next;
    bool is_finished;
    bool is_good;
} TrialProgress;

struct CampaignProgress {
    unsigned trials_in_round;
    RoundProgress *rounds; /* indexed by the round's number */
    TrialProgress *trials; /* in the order of the schedule */
};

static TrialProgress *first_trial(const CampaignProgress *state, int round)
{
    return &state->trials[(size_t)(round - 1) * state->trials_in_round];
}

static void note_round(RoundProgress *round, const TrialRecord *stored)
{
    if (stored->round_attempt > round->attempt)
        *round = (RoundProgress){.attempt = stored->round_attempt};
    if (stored->round_attempt == round->attempt && stored->machine)
        round->machine = stored->machine;
}

static void note_trial(CampaignProgress *state, const TrialRecord *stored)
{
    TrialProgress *trials = first_trial(state, stored->round);
    for (TrialProgress *trial = trials; trial < trials + state->trials_in_round; trial++) {
        if (!streq(trial->next.scheduled.variant->name, stored->variant))
            continue;
        trial->next.attempt = stored->attempt + 1;
        if (stored->round_attempt == state->rounds[stored->round].attempt) {
            trial->next.failures += stored->status == TRIAL_FAILED;
            trial->is_finished = stored->status != TRIAL_INTERRUPTED;
            trial->is_good = trial->is_good || stored->status == TRIAL_OK;
        }
    }
}

/* An attempt makes its folder first and its record last, so a folder alone tells of a kill. */
static void note_folder(CampaignProgress *state, TrialProgress *trial, const char *results)
{
    PendingTrial *next = &trial->next;
    g_autofree char *name = results_trial_folder(&next->scheduled, next->number, next->attempt);
    g_autofree char *folder = path_join(results, name);
    next->was_under_way = file_exists(folder);
    trial->is_finished = trial->is_finished && !next->was_under_way;
    if (trial->is_good && next->was_under_way)
        state->rounds[next->scheduled.round].was_begun_again = true;
}

CampaignProgress *campaign_progress_new(const Plan *plan, int last_round, bool of_profile,
                                        const char *results, const CampaignRecord *so_far)
{
    g_autoptr(GArray) schedule = schedule_new(plan->variants, last_round, plan->seed);
    const unsigned trial_count = schedule->len;
    const RoundRange all = {1, last_round};
    CampaignProgress *state = g_new(CampaignProgress, 1);
    *state = (CampaignProgress){plan->variants->len, g_new0(RoundProgress, all.last + 1),
                                g_new(TrialProgress, trial_count)};
    for (int round = all.first; round <= all.last; round++)
        state->rounds[round].attempt = 1;
    for (unsigned i = 0; i < trial_count; i++) {
        ScheduledTrial scheduled = g_array_index(schedule, ScheduledTrial, i);
        scheduled.is_profiled = of_profile;
        state->trials[i] =
            (TrialProgress){.next = {.scheduled = scheduled, .number = i + 1, .attempt = 1}};
    }
    if (!so_far)
        return state;

    const GPtrArray *trials = of_profile ? so_far->profiled_trials : so_far->trials;
    /* A trial counts only in the latest attempt at its round, so the rounds are read first. */
    FOR_EACH (const TrialRecord, stored, trials)
        if (range_holds(all, stored->round))
            note_round(&state->rounds[stored->round], stored);
    FOR_EACH (const TrialRecord, stored, trials)
        if (range_holds(all, stored->round))
            note_trial(state, stored);
    for (unsigned i = 0; i < trial_count; i++)
        note_folder(state, &state->trials[i], results);
    return state;
}

void campaign_progress_free(CampaignProgress *state)
{
    g_free(state->rounds);
    g_free(state->trials);
    g_free(state);
}

unsigned campaign_progress_count_unfinished(const CampaignProgress *state, RoundRange rounds)
{
    unsigned count = 0;
    for (const TrialProgress *trial = first_trial(state, rounds.first);
         trial < first_trial(state, rounds.last + 1); trial++)
        count += !trial->is_finished;
    return count;
}

const char *campaign_progress_begun_on(const CampaignProgress *state, RoundRange rounds)
{
    for (int round = rounds.first; round <= rounds.last; round++)
        if (state->rounds[round].machine &&
            campaign_progress_count_unfinished(state, (RoundRange){round, round}) > 0)
            return state->rounds[round].machine;
    return NULL;
}

GArray *campaign_progress_pending(const CampaignProgress *state, RoundRange rounds,
                                  const char *machine, bool whole)
{
    GArray *pending = g_array_new(false, false, sizeof(PendingTrial));
    for (int round = rounds.first; round <= rounds.last; round++) {
        const char *begun_on = campaign_progress_begun_on(state, (RoundRange){round, round});
        const unsigned unfinished =
            campaign_progress_count_unfinished(state, (RoundRange){round, round});
        const bool is_half_done = unfinished > 0 && unfinished < state->trials_in_round;
        const bool starts_afresh = (whole && is_half_done) ||
                                   (begun_on && !streq(begun_on, machine)) ||
                                   state->rounds[round].was_begun_again;
        for (const TrialProgress *trial = first_trial(state, round);
             trial < first_trial(state, round + 1); trial++) {
            PendingTrial next = trial->next;
            next.round_attempt = state->rounds[round].attempt + starts_afresh;
            next.failures = starts_afresh ? 0 : next.failures;
            if (starts_afresh || !trial->is_finished)
                g_array_append_val(pending, next);
        }
    }
    return pending;
}
