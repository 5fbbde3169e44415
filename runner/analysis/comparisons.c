/* Estimates and judges the factor effects and the cell comparisons. */
#include "analysis/analysis_steps.h"

static GArray *factors_varying_in(const Results *results, const GArray *pairings)
{
    GArray *sizes = g_array_new(false, false, sizeof(FactorSize));
    FOR_EACH (const Pair, factor, results->baseline->levels) {
        g_autoptr(GHashTable) levels = g_hash_table_new(g_str_hash, g_str_equal);
        FOR_EACH_VALUE (const Pairing, pairing, pairings)
            g_hash_table_add(
                levels, (char *)(pairs_get(pairing->variant->record->levels, factor->name) ?: ""));
        const FactorSize size = {factor->name, g_hash_table_size(levels)};
        if (size.levels > 1)
            g_array_append_val(sizes, size);
    }
    return sizes;
}

static double shared_rate(const GArray *pairings)
{
    const Pairing *first = &g_array_index(pairings, Pairing, 0);
    const double rate = variant_transactions(first->variant, first->cell)->rate;
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        if (variant_transactions(pairing->variant, pairing->cell)->rate != rate ||
            variant_transactions(pairing->baseline, pairing->cell)->rate != rate)
            return 0;
    return rate;
}

static bool ran_without_metric(const VariantResult *variant, const Cell *cell)
{
    return variant->good_trials->len > 0 && variant_summary(variant, cell, cell->metric)->n == 0;
}

/* No round is missing where good trials simply do not have the judged metric. */
static bool lacks_metric(const GArray *pairings)
{
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        if (!ran_without_metric(pairing->variant, pairing->cell) ||
            !ran_without_metric(pairing->baseline, pairing->cell))
            return false;
    return true;
}

Comparison *add_comparison(GPtrArray *family, Comparison comparison, const Results *results,
                           const Rounds *rounds)
{
    g_autoptr(GArray) pairings = pairings_of(results, &comparison);
    if (pairings->len == 0)
        return NULL;
    const Sample sample = rounds_sample(rounds, pairings, NULL);
    comparison.metric = g_array_index(pairings, Pairing, 0).cell->metric;
    comparison.rate = shared_rate(pairings);
    comparison.averaged_over = comparison.factor ? factors_varying_in(results, pairings) : NULL;
    comparison.estimate = sample.estimate;
    comparison.margin_pct = stats_margin_pct(&sample.estimate, results->campaign->margin_pct);
    comparison.subject_mean = sample.subject_mean;
    comparison.baseline_mean = sample.baseline_mean;
    comparison.has_zero = sample.has_zero;
    comparison.rounds_left_out = lacks_metric(pairings) ? 0 : sample.rounds_left_out;
    comparison.pairs_left_out = sample.pairs_left_out;
    comparison.fault = find_fault(results, &comparison, pairings);
    Comparison *added = g_memdup2(&comparison, sizeof comparison);
    g_ptr_array_add(family, added);
    return added;
}

static void compare_levels(Results *results, const Rounds *rounds, const char *workload,
                           const Pair *baseline)
{
    g_autoptr(GPtrArray) levels = levels_from(results, baseline);
    const unsigned baselines = levels->len <= MOST_LEVELS_IN_ALL_PAIRS ? levels->len : 1;
    for (unsigned first = 0; first < baselines; first++) {
        for (unsigned second = first + 1; second < levels->len; second++) {
            const Comparison effect = {
                .factor = baseline->name,
                .subject = levels->pdata[second],
                .baseline = levels->pdata[first],
                .workload = workload,
            };
            add_comparison(results->factor_effects, effect, results, rounds);
        }
    }
}

static void compare_in_cell(Results *results, const Rounds *rounds, Cell *cell)
{
    const VariantResult *baseline = results_variant(results, results->baseline->name);
    const int baseline_trials = variant_summary(baseline, cell, cell->metric)->n;
    FOR_EACH (VariantResult, variant, results->variants) {
        if (variant->record == results->baseline)
            continue;
        const Comparison comparison = {
            .subject = variant->record->name,
            .baseline = results->baseline->name,
            .workload = cell->workload,
            .cell = cell,
        };
        Comparison *added = add_comparison(results->comparisons, comparison, results, rounds);
        g_ptr_array_add(variant->comparisons, added);
        const int pairs = added ? added->estimate.log_ratios.n : 0;
        cell->has_unpaired_baseline |= pairs > 0 && pairs < baseline_trials;
    }
}

/*
 * A side can look good by leaving work undone, and a baseline that fails is no fair reference. So a
 * fault lets only two verdicts stand: that a faulty subject is slower, and that the subject is
 * faster than a baseline which cannot hold the rate.
 */
AllowedVerdicts allowed_verdicts(const Comparison *comparison)
{
    const Fault *fault = &comparison->fault;
    if (fault->kind == FAULT_NONE)
        return ALLOW_ANY_VERDICT;
    if (comparison->metric->better == BETTER_NEITHER)
        return ALLOW_NO_VERDICT;
    if (fault->hurts_subject)
        return fault->hurts_baseline ? ALLOW_NO_VERDICT : ALLOW_ONLY_SLOWER;
    return fault->kind == FAULT_RATE_MISSED ? ALLOW_ONLY_FASTER : ALLOW_NO_VERDICT;
}

void judge_family(const Results *results, GPtrArray *family)
{
    g_autofree FamilyTest *tests = g_new(FamilyTest, family->len);
    for (unsigned i = 0; i < family->len; i++) {
        const Comparison *comparison = family->pdata[i];
        tests[i] = (FamilyTest){.estimate = comparison->estimate,
                                .lower_is_better = comparison->metric->better == BETTER_LOWER,
                                .allowed = allowed_verdicts(comparison)};
    }
    stats_judge(tests, family->len, results->campaign->margin_pct);
    for (unsigned i = 0; i < family->len; i++) {
        Comparison *comparison = family->pdata[i];
        comparison->p_adjusted = tests[i].p_adjusted;
        comparison->p_verdict = tests[i].p_verdict;
        comparison->verdict = tests[i].verdict;
        comparison->reason = tests[i].is_withheld ? comparison->fault.text : NULL;
        comparison->doubt = tests[i].doubt;
    }
}

void compare_variants(Results *results, const Rounds *rounds)
{
    FOR_EACH (const char, workload, results->workloads)
        FOR_EACH (const Pair, level, results->baseline->levels)
            compare_levels(results, rounds, workload, level);
    FOR_EACH (Cell, cell, results->cells)
        compare_in_cell(results, rounds, cell);
    judge_family(results, results->factor_effects);
    judge_family(results, results->comparisons);
}
