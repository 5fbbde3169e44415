#include "analysis/pairing.h"

#include "analysis/best.h"
#include "analysis/divergence.h"
#include "analysis/faults.h"
#include "analysis/interactions.h"
#include "analysis/levels.h"
#include "analysis/machines.h"

/* Estimates `comparison`, and adds it to its family. NULL if no two variants set its sides apart.
 */
static Comparison *add_comparison(GPtrArray *family, Comparison comparison, const Results *results,
                                  const Rounds *rounds)
{
    g_autoptr(GArray) pairings = pairings_of(results, &comparison);
    if (pairings->len == 0)
        return NULL;
    const Sample sample = rounds_sample(rounds, pairings, NULL);
    comparison.metric = g_array_index(pairings, Pairing, 0).cell->metric;
    comparison.estimate = sample.estimate;
    comparison.subject_mean = sample.subject_mean;
    comparison.baseline_mean = sample.baseline_mean;
    comparison.has_zero = sample.has_zero;
    comparison.rounds_left_out = sample.rounds_left_out;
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

static void compare_variants(Results *results, const Rounds *rounds, const Cell *cell)
{
    FOR_EACH (VariantResult, variant, results->variants) {
        if (variant->record == results->baseline)
            continue;
        const Comparison comparison = {
            .subject = variant->record->name,
            .baseline = results->baseline->name,
            .workload = cell->workload,
            .cell = cell,
        };
        g_ptr_array_add(variant->comparisons,
                        add_comparison(results->comparisons, comparison, results, rounds));
    }
}

static Verdict verdict_of_figures(const Results *results, const Comparison *comparison)
{
    const Verdict verdict =
        stats_verdict(&comparison->estimate, comparison->p_adjusted, results->campaign->margin_pct);
    if (comparison->metric->better != BETTER_LOWER || !verdict_is_difference(verdict))
        return verdict;
    return verdict == VERDICT_FASTER ? VERDICT_SLOWER : VERDICT_FASTER;
}

/*
 * A side can look good by leaving work undone, and a baseline that fails is no yardstick. So a
 * fault lets only two verdicts stand: against its subject, and against a baseline that is too slow
 * for the rate.
 */
static bool is_withheld(const Comparison *comparison, Verdict verdict)
{
    const Fault *fault = &comparison->fault;
    if (fault->kind == FAULT_NONE)
        return false;
    if (comparison->metric->better == BETTER_NEITHER)
        return true;
    if (fault->hurts_subject)
        return fault->hurts_baseline || verdict != VERDICT_SLOWER;
    return fault->kind != FAULT_RATE_MISSED || verdict != VERDICT_FASTER;
}

static void judge(const Results *results, Comparison *comparison, size_t tests)
{
    comparison->verdict = verdict_of_figures(results, comparison);
    if (is_withheld(comparison, comparison->verdict)) {
        comparison->verdict = VERDICT_INCONCLUSIVE;
        comparison->reason = comparison->fault.text;
    } else if (comparison->verdict == VERDICT_INCONCLUSIVE) {
        comparison->lost_to_correction = comparison->estimate.p < SIGNIFICANCE;
        comparison->rounds_needed =
            stats_rounds_needed(&comparison->estimate, results->campaign->margin_pct, tests);
    }
}

static void judge_family(const Results *results, GPtrArray *family)
{
    g_autofree double *p = g_new(double, family->len);
    for (unsigned i = 0; i < family->len; i++)
        p[i] = ((const Comparison *)family->pdata[i])->estimate.p;
    const size_t tests = stats_holm(p, family->len);

    for (unsigned i = 0; i < family->len; i++) {
        Comparison *comparison = family->pdata[i];
        comparison->p_adjusted = p[i];
        judge(results, comparison, tests);
    }
}

void results_compare(Results *results)
{
    g_autoptr(Rounds) rounds = rounds_new(results);
    FOR_EACH (const char, workload, results->workloads)
        FOR_EACH (const Pair, level, results->baseline->levels)
            compare_levels(results, rounds, workload, level);
    FOR_EACH (const Cell, cell, results->cells)
        compare_variants(results, rounds, cell);

    judge_family(results, results->factor_effects);
    judge_family(results, results->comparisons);
    find_interactions(results, rounds);
    find_divergences(results, rounds);
    find_best_variants(results, rounds);
    fleet_describe(results, rounds);
}
