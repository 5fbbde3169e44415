#include "analysis/rounds.h"

#include <math.h>

typedef struct {
    int number;
    GHashTable *trials; /* a variant's name to its last good TrialResult */
} Attempt;

typedef struct {
    int number;
    GPtrArray *attempts;
} Round;

struct Rounds {
    int planned;
    GPtrArray *list; /* Round, one for each machine that ran it */
};

static void attempt_free(Attempt *attempt)
{
    g_hash_table_unref(attempt->trials);
    g_free(attempt);
}

static void round_free(Round *round)
{
    g_ptr_array_unref(round->attempts);
    g_free(round);
}

static Round *round_of(Rounds *rounds, GHashTable *index, const TrialRecord *trial)
{
    g_autofree char *key = g_strdup_printf("%d %s", trial->round, trial->machine ?: "");
    Round *round = g_hash_table_lookup(index, key);
    if (!round) {
        round = g_new(Round, 1);
        *round = (Round){trial->round, list_new(attempt_free)};
        g_ptr_array_add(rounds->list, round);
        g_hash_table_insert(index, g_steal_pointer(&key), round);
    }
    return round;
}

static Attempt *attempt_of(Round *round, const TrialRecord *trial)
{
    FOR_EACH (Attempt, known, round->attempts)
        if (known->number == trial->round_attempt)
            return known;

    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){trial->round_attempt, g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(round->attempts, attempt);
    return attempt;
}

Rounds *rounds_new(const Results *results)
{
    Rounds *rounds = g_new(Rounds, 1);
    *rounds = (Rounds){results->campaign->rounds, list_new(round_free)};
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (TrialResult, trial, results->trials) {
        if (trial->record->status != TRIAL_OK)
            continue;
        Attempt *attempt = attempt_of(round_of(rounds, index, trial->record), trial->record);
        g_hash_table_insert(attempt->trials, trial->record->variant, trial);
    }
    return rounds;
}

void rounds_free(Rounds *rounds)
{
    g_ptr_array_unref(rounds->list);
    g_free(rounds);
}

typedef struct {
    int pairs;
    double sum;
} LogRatios;

static LogRatios log_ratios_in(const Attempt *attempt, const GArray *pairings)
{
    LogRatios found = {0};
    FOR_EACH_VALUE (const Pairing, pairing, pairings) {
        const TrialResult *variant = g_hash_table_lookup(attempt->trials, pairing->variant);
        const TrialResult *baseline = g_hash_table_lookup(attempt->trials, pairing->baseline);
        if (!variant || !baseline)
            continue;
        const double log_ratio = log(trial_figure(variant, pairing->cell, "tps") /
                                     trial_figure(baseline, pairing->cell, "tps"));
        if (isfinite(log_ratio)) {
            found.pairs++;
            found.sum += log_ratio;
        }
    }
    return found;
}

Sample rounds_sample(const Rounds *rounds, const GArray *pairings)
{
    Sample sample = {.log_ratios = g_array_new(false, false, sizeof(double))};
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Round, round, rounds->list) {
        LogRatios best = {0};
        FOR_EACH (const Attempt, attempt, round->attempts) {
            const LogRatios found = log_ratios_in(attempt, pairings);
            if (found.pairs >= best.pairs)
                best = found;
        }
        if (best.pairs == 0)
            continue;
        const double mean = best.sum / best.pairs;
        g_array_append_val(sample.log_ratios, mean);
        sample.pairs_left_out += (int)pairings->len - best.pairs;
        g_hash_table_add(counted, GINT_TO_POINTER(round->number));
    }
    sample.rounds_left_out = MAX(rounds->planned - (int)g_hash_table_size(counted), 0);
    return sample;
}

void sample_clear(Sample *sample)
{
    g_array_unref(sample->log_ratios);
}
