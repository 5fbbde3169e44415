/* Draws the conclusions: which comparisons matter most, and what would settle the open ones. */
#include "analysis/analysis_steps.h"

#include <math.h>

/* This weight exceeds any log ratio, so a difference outranks every effect that may be noise. */
#define VERDICT_WEIGHT 1e4
/* Stopping at a verdict inflates an effect of this many deviations of a round by a few percent. */
#define LEAST_UNBIASED_DEVIATIONS 2
/* The rounds that a verdict needs are known only roughly, and a budget that is not used is free. */
#define BUDGET_HEADROOM 1.5

static int importance(const Comparison *comparison)
{
    if (comparison->fault.kind != FAULT_NONE)
        return 2 + (int)comparison->fault.kind;
    if (verdict_is_difference(comparison->verdict))
        return 2;
    return comparison->verdict == VERDICT_INCONCLUSIVE;
}

/* Returns 0 for a comparison without an estimate. */
static double effect_size(const Comparison *comparison)
{
    return fmax(fabs(comparison->estimate.log_ratios.mean), 0);
}

static int by_importance(const void *a, const void *b)
{
    const Comparison *first = *(Comparison *const *)a;
    const Comparison *second = *(Comparison *const *)b;
    if (importance(first) != importance(second))
        return importance(second) - importance(first);
    return (effect_size(second) > effect_size(first)) - (effect_size(second) < effect_size(first));
}

static double signed_weight(const Comparison *comparison)
{
    const double change = comparison->estimate.log_ratios.mean;
    const double weight = verdict_is_difference(comparison->verdict) ? VERDICT_WEIGHT : 0;
    return isfinite(change) ? change + copysign(weight, change) : 0;
}

static int by_signed_weight(const void *a, const void *b)
{
    const double first = signed_weight(*(Comparison *const *)a);
    const double second = signed_weight(*(Comparison *const *)b);
    return (first > second) - (first < second);
}

static Comparison *comparison_at(const GPtrArray *list, unsigned index)
{
    return list->pdata[index];
}

static void rank_family(const GPtrArray *family)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_autoptr(GPtrArray) withheld = g_ptr_array_new();
    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    FOR_EACH (Comparison, comparison, family) {
        g_ptr_array_add(sorted, comparison);
        g_ptr_array_add(comparison->reason ? withheld : rising, comparison);
    }
    g_ptr_array_sort(sorted, by_importance);
    for (unsigned rank = 0; rank < sorted->len; rank++)
        comparison_at(sorted, rank)->rank = rank;

    g_ptr_array_sort(rising, by_signed_weight);
    for (unsigned rank = 0, i = 0; rank < family->len; i++) {
        if (i < withheld->len)
            comparison_at(withheld, i)->extreme_rank = rank++;
        if (2 * i < rising->len)
            comparison_at(rising, i)->extreme_rank = rank++;
        if (2 * i + 1 < rising->len)
            comparison_at(rising, rising->len - 1 - i)->extreme_rank = rank++;
    }
}

/* An effect on a backlog is as large as the duration makes it, so any other effect comes first. */
static bool is_larger(const Results *results, const Comparison *effect, const Comparison *other)
{
    const bool is_saturated = is_saturated_point(results, effect);
    return is_saturated == is_saturated_point(results, other)
               ? effect_size(effect) > effect_size(other)
               : !is_saturated;
}

static void count_verdicts(Overview *overview, const Results *results)
{
    const GPtrArray *headline = results_headline(results);
    overview->all = headline->len;
    FOR_EACH (const Comparison, effect, headline) {
        overview->open += effect->verdict == VERDICT_INCONCLUSIVE && !effect->reason;
        overview->withheld += effect->reason != NULL;
        overview->with_interval += estimate_has_interval(&effect->estimate);
        overview->with_zero += effect->has_zero;
        overview->lost_to_correction += effect->doubt == DOUBT_MANY_TESTS;
        overview->between_builds += effect->estimate.allowances.layout_pct > 0;
        overview->within_layout += obstacle_of(effect) == OBSTACLE_LAYOUT;
        overview->margin_pct = fmax(overview->margin_pct, effect->margin_pct);
        if (!verdict_is_difference(effect->verdict))
            continue;
        overview->differences++;
        overview->overstated +=
            effect->estimate.allowances.is_sequential &&
            effect_size(effect) < LEAST_UNBIASED_DEVIATIONS * effect->estimate.log_ratios.deviation;
        if (!overview->largest || is_larger(results, effect, overview->largest))
            overview->largest = effect;
    }
}

static void find_gravest_fault(Overview *overview, const Results *results, const GPtrArray *family)
{
    FOR_EACH (const Comparison, comparison, family) {
        const Comparison *gravest = overview->gravest_fault;
        if (comparison->fault.kind > (gravest ? gravest->fault.kind : FAULT_NONE) &&
            !is_saturated_point(results, comparison))
            overview->gravest_fault = comparison;
    }
}

static void find_losses_in_cells(Overview *overview, const Results *results)
{
    FOR_EACH_VALUE (const Divergence, divergence, results->divergences) {
        const Divergence *widest = overview->widest_divergence;
        if (!widest || comparison_gain_pct(divergence->worst) < comparison_gain_pct(widest->worst))
            overview->widest_divergence = divergence;
    }
    FOR_EACH (const Comparison, comparison, results->comparisons)
        if (comparison->coverage == COVERAGE_HIDES_LOSS &&
            (!overview->hidden_loss || comparison->rank < overview->hidden_loss->rank))
            overview->hidden_loss = comparison;
}

static void fill_overview(Overview *overview, const Results *results)
{
    count_verdicts(overview, results);
    find_gravest_fault(overview, results, results->factor_effects);
    find_gravest_fault(overview, results, results->comparisons);
    find_losses_in_cells(overview, results);
    FOR_EACH (const VariantResult, variant, results->variants) {
        overview->crashes += variant->attempts.crashed;
        FOR_EACH (const Cell, cell, results->cells)
            overview->failed_transactions += variant_transactions(variant, cell)->failures.failed;
    }
    FOR_EACH (const Pair, factor, results->baseline->levels) {
        g_autoptr(GPtrArray) levels = levels_from(results, factor);
        const FactorSize size = {factor->name, levels->len};
        if (size.levels > MOST_LEVELS_IN_ALL_PAIRS)
            g_array_append_val(overview->large_factors, size);
    }
}

/* An extended campaign is judged by the sequence, which corrects for the whole family. */
static int rounds_to_add(const Comparison *comparison, const GPtrArray *family)
{
    Estimate extended = comparison->estimate;
    extended.allowances.is_sequential = true;
    const int rounds = stats_rounds_needed(&extended, comparison->margin_pct, family->len);
    return rounds > 0 ? rounds - extended.log_ratios.n : 0;
}

static void note_needs(const GPtrArray *family, double round_seconds)
{
    size_t tests = 0;
    FOR_EACH (const Comparison, comparison, family)
        tests += !isnan(comparison->estimate.p) || comparison->estimate.allowances.is_sequential;
    FOR_EACH (Comparison, comparison, family) {
        const Estimate *estimate = &comparison->estimate;
        comparison->obstacle = obstacle_of(comparison);
        if (comparison->verdict != VERDICT_INCONCLUSIVE || comparison->obstacle != OBSTACLE_NONE)
            continue;
        comparison->rounds_needed = stats_rounds_needed(estimate, comparison->margin_pct, tests);
        comparison->rounds_to_add = rounds_to_add(comparison, family);
        comparison->seconds_to_add = comparison->rounds_to_add * round_seconds;
        if (comparison->rounds_to_add == 0 && estimate->log_ratios.n > 1)
            comparison->obstacle = OBSTACLE_MARGIN;
    }
}

static void time_rounds(const Results *results, Sizing *sizing)
{
    double seconds = 0;
    double lengthening = 0;
    bool has_cycles = false;
    int trials = 0;
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->record->status != TRIAL_OK)
            continue;
        trials++;
        seconds += trial->record->seconds;
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
            has_cycles |= metrics_get(measurement->metrics, METRIC_CYCLE) > 0;
        lengthening +=
            trial->measurements->len * STUDY_MEASUREMENT_SECONDS - trial->record->pgbench_seconds;
    }
    const double share = trials > 0 ? (double)results->variants->len / trials : NAN;
    sizing->round_seconds = seconds * share;
    /* A pilot of a fixed duration would undo the whole cycles of a run in checkpoints. */
    if (has_cycles)
        lengthening = 0;
    sizing->long_round_seconds = lengthening > 0 ? (seconds + lengthening) * share : NAN;
    sizing->long_pilot_seconds = STUDY_ROUNDS * sizing->long_round_seconds;
}

static int by_rounds_to_add(const void *a, const void *b)
{
    return (*(Comparison *const *)a)->rounds_to_add - (*(Comparison *const *)b)->rounds_to_add;
}

/* The sequence's intervals are wider, so an extension must also win a fixed design's verdicts
 * again. */
static int size_extension(const Results *results, const GPtrArray *deciding)
{
    int rounds = 0;
    FOR_EACH (const Comparison, comparison, deciding) {
        const GPtrArray *family = comparison->cell ? results->comparisons : results->factor_effects;
        const bool is_at_stake = comparison->verdict != VERDICT_INCONCLUSIVE &&
                                 !comparison->estimate.allowances.is_sequential;
        const int own = is_at_stake ? rounds_to_add(comparison, family) : comparison->rounds_to_add;
        rounds = MAX(rounds, own);
    }
    return rounds;
}

static double budget_for(double seconds)
{
    const double ample = BUDGET_HEADROOM * seconds;
    const double step = ample > 2 * 3600 ? 3600 : ample > 20 * 60 ? 10 * 60 : 60;
    return MAX(ceil(ample / step), 1) * step;
}

/* A campaign of one round knows nothing of its noise, so its extension keeps the default budget. */
static char *extend_options(const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (results->missing_trials > 0 || results->campaign->shard.count > 1 ||
        campaign_open_stage(results->campaign) || !isfinite(sizing->round_seconds))
        return NULL;
    if (sizing->rounds_to_add > 0)
        return g_strconcat(" --budget ", budget_text(budget_for(sizing->seconds_to_add)).text,
                           NULL);
    return results->planned_rounds == 1 && results->overview.open > 0 ? g_strdup("") : NULL;
}

static void size_study(Sizing *sizing, const Results *results)
{
    time_rounds(results, sizing);
    note_needs(results->factor_effects, sizing->round_seconds);
    note_needs(results->comparisons, sizing->round_seconds);
    FOR_EACH (Comparison, effect, results_headline(results))
        if (effect->obstacle != OBSTACLE_NONE)
            g_ptr_array_add(sizing->blocked, effect);

    /* Before the first interval, nothing suggests that the averages cannot speak for the cells. */
    const bool is_early = results->overview.with_interval == 0 && results->overview.withheld == 0;
    g_autoptr(GPtrArray) with_cells = deciding_comparisons(results);
    const GPtrArray *deciding = is_early ? results_headline(results) : with_cells;
    FOR_EACH (Comparison, comparison, deciding)
        if (comparison->rounds_to_add > 0)
            g_ptr_array_add(sizing->open, comparison);
    g_ptr_array_sort(sizing->open, by_rounds_to_add);
    sizing->rounds_to_add = sizing->open->len > 0 ? size_extension(results, deciding) : 0;
    sizing->seconds_to_add = sizing->rounds_to_add * sizing->round_seconds;
    sizing->extend_options = extend_options(results);
}

void conclude(Results *results)
{
    rank_family(results->factor_effects);
    rank_family(results->comparisons);
    fill_overview(&results->overview, results);
    size_study(&results->sizing, results);
}
