#include "analysis/rounds.h"

#include <math.h>

typedef struct {
    const char *machine;
    const TrialResult **trials; /* by variant: its trial that counts, or NULL */
} Round;

struct Rounds {
    int planned;
    GPtrArray *list; /* Round */
};

static void round_free(Round *round)
{
    g_free((void *)round->trials);
    g_free(round);
}

static Round *round_of(Rounds *rounds, GHashTable *index, const TrialRecord *trial,
                       unsigned variants)
{
    g_autofree char *key = g_strdup_printf("%d %s", trial->round, trial->machine ?: "");
    Round *round = g_hash_table_lookup(index, key);
    if (!round) {
        round = g_new(Round, 1);
        *round = (Round){trial->machine, g_new0(const TrialResult *, variants)};
        g_ptr_array_add(rounds->list, round);
        g_hash_table_insert(index, g_steal_pointer(&key), round);
    }
    return round;
}

Rounds *rounds_new(const Results *results)
{
    Rounds *rounds = g_new(Rounds, 1);
    *rounds = (Rounds){results->planned_rounds, list_new(round_free)};
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const TrialResult, trial, results->trials)
        if (trial_counts(trial) && trial->variant)
            round_of(rounds, index, trial->record, results->variants->len)
                ->trials[trial->variant->place] = trial;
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
} LogRatios;

/* In the cell's judged metric; NAN if the round lacks it. */
static double figure_in(const Round *round, const VariantResult *variant, const Cell *cell)
{
    const TrialResult *trial = round->trials[variant->place];
    return trial ? trial_figure(trial, cell, cell->metric->name) : NAN;
}

/* NAN if either side is missing, and infinite if either is 0. */
static double log_ratio_in(const Round *round, const Pairing *pairing)
{
    const double above = figure_in(round, pairing->variant, pairing->cell);
    const double below = figure_in(round, pairing->baseline, pairing->cell);
    return above == 0 && below == 0 ? INFINITY : log(above / below);
}

static LogRatios log_ratios_in(const Round *round, const GArray *pairings, const GArray *divisors)
{
    LogRatios found = {0};
    for (unsigned i = 0; i < pairings->len; i++) {
        const Pairing *pairing = &g_array_index(pairings, Pairing, i);
        const double ratio = log_ratio_in(round, pairing);
        const double divisor =
            divisors ? log_ratio_in(round, &g_array_index(divisors, Pairing, i)) : 0;
        if (isnan(ratio) || isnan(divisor))
            continue;
        found.pairs++;
        found.sum += ratio - divisor;
        found.baseline_sum += log(figure_in(round, pairing->baseline, pairing->cell));
    }
    return found;
}

/* `machine` is NULL for all. */
static Sample sample_on(const Rounds *rounds, const char *machine, const GArray *pairings,
                        const GArray *divisors)
{
    Sample sample = {.lowest_pct = NAN, .highest_pct = NAN};
    g_autofree double *means = g_new(double, rounds->list->len);
    int count = 0;
    double baseline_sum = 0;
    FOR_EACH (const Round, round, rounds->list) {
        if (machine && !streq(round->machine, machine))
            continue;
        const LogRatios found = log_ratios_in(round, pairings, divisors);
        if (found.pairs == 0)
            continue;
        const double mean = means[count++] = found.sum / found.pairs;
        baseline_sum += found.baseline_sum / found.pairs;
        sample.lowest_pct = fmin(sample.lowest_pct, 100 * expm1(mean));
        sample.highest_pct = fmax(sample.highest_pct, 100 * expm1(mean));
        sample.has_zero = sample.has_zero || !isfinite(mean);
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

/* The mean of ln(speed) over its variants and cells; not finite if it lacks one. */
static double level_of(const Round *round, const Results *results)
{
    double sum = 0;
    FOR_EACH (const VariantResult, variant, results->variants) {
        const TrialResult *trial = round->trials[variant->place];
        FOR_EACH (const Cell, cell, results->cells) {
            const MetricKind *metric = cell_speed_metric(cell);
            sum += trial ? as_gain(metric, log(trial_figure(trial, cell, metric->name))) : NAN;
        }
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
