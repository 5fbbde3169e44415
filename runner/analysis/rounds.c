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
    const char *metric;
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
    *rounds = (Rounds){results->campaign->rounds, results->metric->name, list_new(round_free)};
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
    bool has_zero;
} LogRatios;

/* NAN if either side is missing, and infinite if either is 0. */
static double log_ratio_in(const Attempt *attempt, const Pairing *pairing, const char *metric)
{
    const TrialResult *variant = g_hash_table_lookup(attempt->trials, pairing->variant->name);
    const TrialResult *baseline = g_hash_table_lookup(attempt->trials, pairing->baseline->name);
    if (!variant || !baseline)
        return NAN;
    const double above = trial_figure(variant, pairing->cell, metric);
    const double below = trial_figure(baseline, pairing->cell, metric);
    return above == 0 && below == 0 ? INFINITY : log(above / below);
}

static LogRatios log_ratios_in(const Attempt *attempt, const GArray *pairings,
                               const GArray *divisors, const char *metric)
{
    LogRatios found = {0};
    for (unsigned i = 0; i < pairings->len; i++) {
        const double ratio = log_ratio_in(attempt, &g_array_index(pairings, Pairing, i), metric);
        const double divisor =
            divisors ? log_ratio_in(attempt, &g_array_index(divisors, Pairing, i), metric) : 0;
        if (isnan(ratio) || isnan(divisor))
            continue;
        found.pairs++;
        found.sum += ratio - divisor;
    }
    found.has_zero = !isfinite(found.sum);
    return found;
}

Sample rounds_sample(const Rounds *rounds, const GArray *pairings, const GArray *divisors)
{
    Sample sample = {0};
    g_autofree double *means = g_new(double, rounds->list->len);
    size_t count = 0;
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Round, round, rounds->list) {
        LogRatios best = {0};
        FOR_EACH (const Attempt, attempt, round->attempts) {
            const LogRatios found = log_ratios_in(attempt, pairings, divisors, rounds->metric);
            if (found.pairs >= best.pairs)
                best = found;
        }
        if (best.pairs == 0)
            continue;
        means[count++] = best.sum / best.pairs;
        sample.has_zero = sample.has_zero || best.has_zero;
        sample.pairs_left_out += (int)pairings->len - best.pairs;
        g_hash_table_add(counted, GINT_TO_POINTER(round->number));
    }
    sample.rounds_left_out = MAX(rounds->planned - (int)g_hash_table_size(counted), 0);
    /* Leaving out only the rounds with a 0 would leave out the largest effects. */
    sample.estimate = stats_estimate(means, sample.has_zero ? 0 : count);
    return sample;
}
