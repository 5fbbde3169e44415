#include "analysis/rounds.h"

#include <math.h>

typedef struct {
    int number;
    const char *machine;
    GHashTable *trials; /* a variant's name to its TrialResult that counts */
} Round;

struct Rounds {
    int planned;
    const char *metric;
    GPtrArray *list; /* Round */
};

static void round_free(Round *round)
{
    g_hash_table_unref(round->trials);
    g_free(round);
}

static Round *round_of(Rounds *rounds, GHashTable *index, const TrialRecord *trial)
{
    g_autofree char *key = g_strdup_printf("%d %s", trial->round, trial->machine ?: "");
    Round *round = g_hash_table_lookup(index, key);
    if (!round) {
        round = g_new(Round, 1);
        *round = (Round){trial->round, trial->machine, g_hash_table_new(g_str_hash, g_str_equal)};
        g_ptr_array_add(rounds->list, round);
        g_hash_table_insert(index, g_steal_pointer(&key), round);
    }
    return round;
}

Rounds *rounds_new(const Results *results)
{
    Rounds *rounds = g_new(Rounds, 1);
    *rounds = (Rounds){results->planned_rounds, results->metric->name, list_new(round_free)};
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (TrialResult, trial, results->trials)
        if (trial_counts(trial))
            g_hash_table_insert(round_of(rounds, index, trial->record)->trials,
                                trial->record->variant, trial);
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
    double baseline_sum; /* of the logarithms of its figures */
    bool has_zero;
} LogRatios;

/* NAN if either side is missing, and infinite if either is 0. */
static double log_ratio_in(const Round *round, const Pairing *pairing, const char *metric)
{
    const TrialResult *variant = g_hash_table_lookup(round->trials, pairing->variant->name);
    const TrialResult *baseline = g_hash_table_lookup(round->trials, pairing->baseline->name);
    if (!variant || !baseline)
        return NAN;
    const double above = trial_figure(variant, pairing->cell, metric);
    const double below = trial_figure(baseline, pairing->cell, metric);
    return above == 0 && below == 0 ? INFINITY : log(above / below);
}

static LogRatios log_ratios_in(const Round *round, const GArray *pairings, const GArray *divisors,
                               const char *metric)
{
    LogRatios found = {0};
    for (unsigned i = 0; i < pairings->len; i++) {
        const double ratio = log_ratio_in(round, &g_array_index(pairings, Pairing, i), metric);
        const double divisor =
            divisors ? log_ratio_in(round, &g_array_index(divisors, Pairing, i), metric) : 0;
        if (isnan(ratio) || isnan(divisor))
            continue;
        found.pairs++;
        found.sum += ratio - divisor;
        const Pairing *pairing = &g_array_index(pairings, Pairing, i);
        found.baseline_sum += log(trial_figure(
            g_hash_table_lookup(round->trials, pairing->baseline->name), pairing->cell, metric));
    }
    found.has_zero = !isfinite(found.sum);
    return found;
}

/* `machine` is NULL for all. */
static Sample sample_on(const Rounds *rounds, const char *machine, const GArray *pairings,
                        const GArray *divisors)
{
    Sample sample = {0};
    g_autofree double *means = g_new(double, rounds->list->len);
    int count = 0;
    double baseline_sum = 0;
    FOR_EACH (const Round, round, rounds->list) {
        if (machine && !streq(round->machine, machine))
            continue;
        const LogRatios found = log_ratios_in(round, pairings, divisors, rounds->metric);
        if (found.pairs == 0)
            continue;
        means[count++] = found.sum / found.pairs;
        baseline_sum += found.baseline_sum / found.pairs;
        sample.has_zero = sample.has_zero || found.has_zero;
        sample.pairs_left_out += (int)pairings->len - found.pairs;
    }
    sample.rounds_left_out = MAX(rounds->planned - count, 0);
    /* Leaving out only the rounds with a 0 would leave out the largest effects. */
    sample.estimate = stats_estimate(means, sample.has_zero ? 0 : count);
    sample.baseline_mean = sample.estimate.log_ratios.n > 0 ? exp(baseline_sum / count) : NAN;
    sample.subject_mean = sample.baseline_mean * exp(sample.estimate.log_ratios.mean);
    return sample;
}

Sample rounds_sample(const Rounds *rounds, const GArray *pairings, const GArray *divisors)
{
    return sample_on(rounds, NULL, pairings, divisors);
}

Estimate rounds_estimate_on(const Rounds *rounds, const char *machine, const GArray *pairings)
{
    return sample_on(rounds, machine, pairings, NULL).estimate;
}

/* The mean of ln(tps) over its variants and cells; not finite if it lacks one. */
static double level_of(const Round *round, const Results *results)
{
    double sum = 0;
    FOR_EACH (const VariantResult, variant, results->variants) {
        const TrialResult *trial = g_hash_table_lookup(round->trials, variant->record->name);
        FOR_EACH (const Cell, cell, results->cells)
            sum += trial ? log(trial_figure(trial, cell, METRIC_TPS)) : NAN;
    }
    return sum / results->variants->len / results->cells->len;
}

Moments rounds_level_on(const Rounds *rounds, const char *machine, const Results *results)
{
    g_autofree double *levels = g_new(double, rounds->list->len);
    size_t count = 0;
    FOR_EACH (const Round, round, rounds->list) {
        if (!streq(round->machine, machine))
            continue;
        levels[count] = level_of(round, results);
        count += isfinite(levels[count]) ? 1 : 0;
    }
    return stats_moments(levels, count);
}
