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
    Remaining next;
    bool is_finished;
    bool is_good;
} TurnState;

struct Standing {
    unsigned turns_in_round;
    RoundState *rounds; /* by their number */
    TurnState *turns;   /* as in the schedule */
};

static unsigned first_turn(const Standing *standing, int round)
{
    return (round - 1) * standing->turns_in_round;
}

static void note_round(Standing *standing, const TrialRecord *trial)
{
    RoundState *round = &standing->rounds[trial->round];
    if (trial->round_attempt > round->attempt)
        *round = (RoundState){.attempt = trial->round_attempt};
    if (trial->round_attempt == round->attempt && trial->machine)
        round->machine = trial->machine;
}

static void note_turn(TurnState *turn, const RoundState *round, const TrialRecord *trial)
{
    turn->next.attempt = trial->attempt + 1;
    if (trial->round_attempt == round->attempt) {
        turn->next.failures += trial->status == TRIAL_FAILED;
        turn->is_finished = trial->status != TRIAL_INTERRUPTED;
        turn->is_good = turn->is_good || trial->status == TRIAL_OK;
    }
}

static void note_trials(Standing *standing, const Plan *plan, const CampaignRecord *earlier)
{
    const RoundRange all = {1, plan->matrix->rounds};
    FOR_EACH (const TrialRecord, trial, earlier->trials)
        if (range_holds(all, trial->round))
            note_round(standing, trial);
    FOR_EACH (const TrialRecord, trial, earlier->trials) {
        for (unsigned i = 0; range_holds(all, trial->round) && i < standing->turns_in_round; i++) {
            const unsigned index = first_turn(standing, trial->round) + i;
            if (streq(g_array_index(plan->schedule, Turn, index).variant->name, trial->variant))
                note_turn(&standing->turns[index], &standing->rounds[trial->round], trial);
        }
    }
}

/* An attempt makes its folder first, and its record last. */
static void note_folders(Standing *standing, const Plan *plan, const char *results)
{
    for (unsigned index = 0; index < plan->schedule->len; index++) {
        TurnState *turn = &standing->turns[index];
        const Turn *planned = &g_array_index(plan->schedule, Turn, index);
        g_autofree char *name = results_trial_folder(planned, index + 1, turn->next.attempt);
        g_autofree char *folder = path_join(results, name);
        turn->next.was_under_way = file_exists(folder);
        turn->is_finished = turn->is_finished && !turn->next.was_under_way;
        if (turn->is_good && turn->next.was_under_way)
            standing->rounds[planned->round].was_begun_again = true;
    }
}

Standing *standing_new(const Plan *plan, const char *results, const CampaignRecord *earlier)
{
    Standing *standing = g_new(Standing, 1);
    *standing = (Standing){plan->variants->len, g_new0(RoundState, plan->matrix->rounds + 1),
                           g_new(TurnState, plan->schedule->len)};
    for (int round = 0; round <= plan->matrix->rounds; round++)
        standing->rounds[round] = (RoundState){.attempt = 1};
    for (unsigned index = 0; index < plan->schedule->len; index++)
        standing->turns[index] = (TurnState){.next = {.index = index, .attempt = 1}};
    if (earlier) {
        note_trials(standing, plan, earlier);
        note_folders(standing, plan, results);
    }
    return standing;
}

void standing_free(Standing *standing)
{
    g_free(standing->rounds);
    g_free(standing->turns);
    g_free(standing);
}

unsigned standing_count_unfinished(const Standing *standing, RoundRange rounds)
{
    unsigned count = 0;
    for (unsigned index = first_turn(standing, rounds.first);
         index < first_turn(standing, rounds.last + 1); index++)
        count += !standing->turns[index].is_finished;
    return count;
}

const char *standing_begun_on(const Standing *standing, RoundRange rounds)
{
    for (int round = rounds.first; round <= rounds.last; round++)
        if (standing->rounds[round].machine &&
            standing_count_unfinished(standing, (RoundRange){round, round}) > 0)
            return standing->rounds[round].machine;
    return NULL;
}

GArray *standing_remaining(const Standing *standing, RoundRange rounds, const char *machine)
{
    GArray *remaining = g_array_new(false, false, sizeof(Remaining));
    for (int round = rounds.first; round <= rounds.last; round++) {
        const char *begun_on = standing_begun_on(standing, (RoundRange){round, round});
        const bool starts_afresh =
            (begun_on && !streq(begun_on, machine)) || standing->rounds[round].was_begun_again;
        for (unsigned index = first_turn(standing, round); index < first_turn(standing, round + 1);
             index++) {
            Remaining next = standing->turns[index].next;
            next.round_attempt = standing->rounds[round].attempt + starts_afresh;
            next.failures = starts_afresh ? 0 : next.failures;
            if (starts_afresh || !standing->turns[index].is_finished)
                g_array_append_val(remaining, next);
        }
    }
    return remaining;
}

const char *find_abler_machine(const CampaignRecord *campaign, const char *variant,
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
