#include "analysis/compare.h"

#include "analysis/rounds.h"
#include "base/text.h"

/* Estimates `comparison` from the pairings, and adds it to its family. */
static void add_comparison(GPtrArray *family, Comparison comparison, const Rounds *rounds,
                           const GArray *pairings)
{
    g_auto(Sample) sample = rounds_sample(rounds, pairings);
    comparison.estimate =
        stats_estimate(&g_array_index(sample.log_ratios, double, 0), sample.log_ratios->len);
    comparison.rounds_left_out = sample.rounds_left_out;
    comparison.pairs_left_out = sample.pairs_left_out;
    g_ptr_array_add(family, g_memdup2(&comparison, sizeof comparison));
}

static bool differ_only_in(const VariantRecord *a, const VariantRecord *b, const char *factor)
{
    FOR_EACH (const Pair, level, a->levels)
        if (!streq(level->name, factor) && !streq(level->value, pairs_get(b->levels, level->name)))
            return false;
    return true;
}

/* Every way to set the effect's two levels side by side with all else equal. */
static GArray *pairings_of_levels(const Results *results, const Comparison *effect)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    FOR_EACH (const VariantRecord, variant, results->campaign->variants) {
        if (!streq(pairs_get(variant->levels, effect->factor), effect->subject))
            continue;
        FOR_EACH (const VariantRecord, other, results->campaign->variants) {
            if (!streq(pairs_get(other->levels, effect->factor), effect->baseline) ||
                !differ_only_in(variant, other, effect->factor))
                continue;
            FOR_EACH (const Cell, cell, results->cells) {
                const Pairing pairing = {variant->name, other->name, cell};
                if (streq(cell->workload, effect->workload))
                    g_array_append_val(pairings, pairing);
            }
        }
    }
    return pairings;
}

/* The baseline's level, then the factor's others in the matrix's order. */
static GPtrArray *levels_from(const Results *results, const Pair *baseline)
{
    GPtrArray *levels = g_ptr_array_new();
    g_ptr_array_add(levels, baseline->value);
    FOR_EACH (const VariantRecord, variant, results->campaign->variants)
        FOR_EACH (const Pair, level, variant->levels)
            if (streq(level->name, baseline->name) && !strings_contain(levels, level->value))
                g_ptr_array_add(levels, level->value);
    return levels;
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
        const Pairing pairing = {variant->name, results->baseline->name, cell};
        g_autoptr(GArray) pairings = g_array_new(false, false, sizeof(Pairing));
        g_array_append_val(pairings, pairing);
        const Comparison comparison = {
            .subject = pairing.variant,
            .baseline = pairing.baseline,
            .workload = cell->workload,
            .cell = cell,
        };
        add_comparison(results->comparisons, comparison, rounds, pairings);
    }
}

static void judge_family(GPtrArray *family, double margin_pct)
{
    g_autofree double *p = g_new(double, family->len);
    for (unsigned i = 0; i < family->len; i++)
        p[i] = ((const Comparison *)family->pdata[i])->estimate.p;
    const size_t tests = stats_holm(p, family->len);

    for (unsigned i = 0; i < family->len; i++) {
        Comparison *comparison = family->pdata[i];
        comparison->p_adjusted = p[i];
        comparison->verdict = stats_verdict(&comparison->estimate, p[i], margin_pct);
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

    judge_family(results->factor_effects, results->campaign->margin_pct);
    judge_family(results->comparisons, results->campaign->margin_pct);
}
