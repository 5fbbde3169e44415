#include "analysis/pairing.h"

#include <math.h>

#include "analysis/analysis_steps.h"

/* This character ends each name in a key. It is safe because no name holds a control character. */
#define KEY_SEPARATOR "\x1f"

struct LevelIndex {
    GHashTable *by_levels; /* a map from all of a variant's levels to its VariantResult */
    GHashTable *by_level;  /* a map from a factor's level to the variants that have it */
};

/* Returns the key of the variant, with `factor` changed to `level` unless `factor` is NULL. */
static char *levels_key(const VariantRecord *variant, const char *factor, const char *level)
{
    GString *key = g_string_new(NULL);
    FOR_EACH (const Pair, own, variant->levels) {
        g_string_append(key, (streq(own->name, factor) ? level : own->value) ?: "");
        g_string_append(key, KEY_SEPARATOR);
    }
    return g_string_free(key, false);
}

static char *level_key(const char *factor, const char *level)
{
    return g_strconcat(factor, KEY_SEPARATOR, level, NULL);
}

LevelIndex *level_index_new(const GPtrArray *variants)
{
    LevelIndex *index = g_new(LevelIndex, 1);
    index->by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->by_level =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (VariantResult, variant, variants) {
        g_hash_table_insert(index->by_levels, levels_key(variant->record, NULL, NULL), variant);
        FOR_EACH (const Pair, level, variant->record->levels) {
            g_autofree char *key = level_key(level->name, level->value);
            if (!g_hash_table_contains(index->by_level, key))
                g_hash_table_insert(index->by_level, g_strdup(key), g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(index->by_level, key), variant);
        }
    }
    return index;
}

void level_index_free(LevelIndex *index)
{
    g_hash_table_unref(index->by_levels);
    g_hash_table_unref(index->by_level);
    g_free(index);
}

static const GPtrArray *variants_with(const Results *results, const char *factor, const char *level)
{
    g_autofree char *key = level_key(factor, level);
    return g_hash_table_lookup(results->levels->by_level, key);
}

GPtrArray *levels_from(const Results *results, const Pair *baseline)
{
    GPtrArray *levels = g_ptr_array_new();
    g_ptr_array_add(levels, baseline->value);
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH (const Pair, level, variant->record->levels)
            if (streq(level->name, baseline->name) && !streq(level->value, baseline->value) &&
                variants_with(results, level->name, level->value)->pdata[0] == variant)
                g_ptr_array_add(levels, level->value);
    return levels;
}

const VariantResult *variant_at_level(const Results *results, const VariantResult *variant,
                                      const char *factor, const char *level)
{
    g_autofree char *key = levels_key(variant->record, factor, level);
    return g_hash_table_lookup(results->levels->by_levels, key);
}

GArray *pairings_at_level(const Results *results, const Comparison *effect, const char *factor,
                          const char *level)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    const GPtrArray *subjects = variants_with(results, effect->factor, effect->subject);
    FOR_EACH (const VariantResult, variant, subjects) {
        if (!streq(pairs_get(variant->record->levels, factor), level))
            continue;
        const VariantResult *other =
            variant_at_level(results, variant, effect->factor, effect->baseline);
        FOR_EACH (const Cell, cell, results->cells)
            if (other && streq(cell->workload, effect->workload))
                g_array_append_vals(pairings, &((Pairing){variant, other, cell}), 1);
    }
    return pairings;
}

GArray *pairings_of(const Results *results, const Comparison *comparison)
{
    if (comparison->factor)
        return pairings_at_level(results, comparison, comparison->factor, comparison->subject);
    const Pairing pairing = {results_variant(results, comparison->subject),
                             results_variant(results, comparison->baseline), comparison->cell};
    return g_array_append_vals(g_array_new(false, false, sizeof(Pairing)), &pairing, 1);
}

bool is_against_baseline(const Results *results, const Comparison *comparison)
{
    return !comparison->factor ||
           streq(comparison->baseline, pairs_get(results->baseline->levels, comparison->factor));
}

typedef struct {
    const char *machine;
    const TrialResult **trials; /* each variant's good trial, or NULL */
} Round;

struct Rounds {
    int planned;
    Allowances allowances; /* those that hold for every comparison */
    GPtrArray *list;       /* Round */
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
    const Allowances allowances = {
        .is_sequential = results->campaign->design == DESIGN_SEQUENTIAL,
        .is_mirrored = results->slicing.rounds == 0 || results->slicing.is_partial,
    };
    *rounds = (Rounds){results->planned_rounds, allowances, list_new(round_free)};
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
    double baseline_sum; /* the sum of the logarithms of the baseline's figures */
} LogRatios;

/* Returns the figure in the cell's judged metric, or NAN if the round lacks it. */
static double figure_in(const Round *round, const VariantResult *variant, const Cell *cell)
{
    const TrialResult *trial = round->trials[variant->place];
    return trial ? trial_figure(trial, cell, cell->metric) : NAN;
}

/* The log ratio is NAN if either side is missing, and infinite if either side is 0. */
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

/*
 * Code layout changes how long work takes, but not how much of it there is, such as bytes of WAL.
 * Nothing tells which of the two a workload's own metric is, so it gets the allowance.
 */
static bool metric_is_timed(const MetricKind *metric)
{
    return metric->is_added || metric->is_throughput || streq(metric->unit, "ms") ||
           streq(metric->unit, "us");
}

static bool crosses_builds(const GArray *pairings)
{
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        if (pairing->variant->build && pairing->baseline->build &&
            !streq(pairing->variant->build, pairing->baseline->build) &&
            metric_is_timed(pairing->cell->metric))
            return true;
    return false;
}

/* A NULL `machine` takes the rounds of all machines. */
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
    Allowances allowances = rounds->allowances;
    allowances.layout_pct = crosses_builds(pairings) ? CODE_LAYOUT_PCT : 0;
    /* Leaving out only the rounds with a 0 would leave out the largest effects. */
    sample.estimate = stats_estimate_with(means, sample.has_zero ? 0 : count, allowances);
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

/* Returns the mean of ln(speed) over all variants and cells, or NAN if the round lacks one. */
static double level_of(const Round *round, const Results *results)
{
    double sum = 0;
    FOR_EACH (const VariantResult, variant, results->variants) {
        const TrialResult *trial = round->trials[variant->place];
        FOR_EACH (const Cell, cell, results->cells) {
            const MetricKind *metric = cell_speed_metric(cell);
            sum += trial ? as_gain(metric, log(trial_figure(trial, cell, metric))) : NAN;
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
