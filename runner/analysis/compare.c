#include "analysis/compare.h"

#include "analysis/fleet.h"
#include "analysis/interactions.h"
#include "analysis/levels.h"

/* Estimates `comparison` from the pairings, and adds it to its family. */
static void add_comparison(GPtrArray *family, Comparison comparison, const Rounds *rounds,
                           const GArray *pairings)
{
    const Sample sample = rounds_sample(rounds, pairings, NULL);
    comparison.estimate = sample.estimate;
    comparison.metric = g_array_index(pairings, Pairing, 0).cell->metric;
    comparison.subject_mean = sample.subject_mean;
    comparison.baseline_mean = sample.baseline_mean;
    comparison.has_zero = sample.has_zero;
    comparison.rounds_left_out = sample.rounds_left_out;
    comparison.pairs_left_out = sample.pairs_left_out;
    g_ptr_array_add(family, g_memdup2(&comparison, sizeof comparison));
}

static void compare_levels(Results *results, const Rounds *rounds, const char *workload,
                           const Pair *baseline)
{
    g_autoptr(GPtrArray) levels = levels_from(results, baseline);
    for (unsigned first = 0; first < levels->len; first++) {
        for (unsigned second = first + 1; second < levels->len; second++) {
            const Comparison effect = {
                .factor = baseline->name,
                .subject = levels->pdata[second],
                .baseline = levels->pdata[first],
                .workload = workload,
            };
            g_autoptr(GArray) pairings = pairings_of_levels(results, &effect);
            if (pairings->len > 0)
                add_comparison(results->factor_effects, effect, rounds, pairings);
        }
    }
}

static void compare_variants(Results *results, const Rounds *rounds, const Cell *cell)
{
    FOR_EACH (const VariantRecord, variant, results->campaign->variants) {
        if (variant == results->baseline)
            continue;
        const Pairing pairing = {variant, results->baseline, cell};
        g_autoptr(GArray) pairings = g_array_new(false, false, sizeof(Pairing));
        g_array_append_val(pairings, pairing);
        const Comparison comparison = {
            .subject = variant->name,
            .baseline = results->baseline->name,
            .workload = cell->workload,
            .cell = cell,
        };
        add_comparison(results->comparisons, comparison, rounds, pairings);
        g_ptr_array_add(results_variant(results, variant->name)->comparisons,
                        results->comparisons->pdata[results->comparisons->len - 1]);
    }
}

static Verdict verdict_of(const Results *results, const Comparison *comparison)
{
    const Verdict verdict =
        stats_verdict(&comparison->estimate, comparison->p_adjusted, results->campaign->margin_pct);
    if (results->metric->better != BETTER_LOWER ||
        (verdict != VERDICT_FASTER && verdict != VERDICT_SLOWER))
        return verdict;
    return verdict == VERDICT_FASTER ? VERDICT_SLOWER : VERDICT_FASTER;
}

static void judge_family(const Results *results, GPtrArray *family)
{
    const double margin_pct = results->campaign->margin_pct;
    g_autofree double *p = g_new(double, family->len);
    for (unsigned i = 0; i < family->len; i++)
        p[i] = ((const Comparison *)family->pdata[i])->estimate.p;
    const size_t tests = stats_holm(p, family->len);

    for (unsigned i = 0; i < family->len; i++) {
        Comparison *comparison = family->pdata[i];
        comparison->p_adjusted = p[i];
        comparison->verdict = verdict_of(results, comparison);
        if (comparison->verdict == VERDICT_INCONCLUSIVE) {
            comparison->lost_to_correction = comparison->estimate.p < SIGNIFICANCE;
            comparison->rounds_needed =
                stats_rounds_needed(&comparison->estimate, margin_pct, tests);
        }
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
    fleet_describe(results, rounds);
}
