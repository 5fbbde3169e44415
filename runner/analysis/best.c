/* Finds the best variant of each workload, and whether it is shown to beat the others. */
#include "analysis/analysis_steps.h"

#include <math.h>

/* Without a difference, the highest mean is only the luckiest. */
static bool shows_difference(const Results *results, const char *workload)
{
    const GPtrArray *const families[] = {results->factor_effects, results->comparisons};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        FOR_EACH (const Comparison, comparison, families[i])
            if (streq(comparison->workload, workload) && verdict_is_difference(comparison->verdict))
                return true;
    return false;
}

/* Returns the p that Holm's correction of the headline would ask of one more difference. */
static double next_holm_level(const Results *results)
{
    int unrejected = 0;
    FOR_EACH (const Comparison, comparison, results_headline(results))
        unrejected += comparison->p_verdict >= SIGNIFICANCE;
    return SIGNIFICANCE / MAX(unrejected, 1);
}

/* A higher score is better. It is NAN if the variant lacks a figure, or has a fault. */
static double score_of(const Results *results, const VariantResult *variant, const char *workload)
{
    double score = 0;
    FOR_EACH (const Cell, cell, results->cells) {
        if (!streq(cell->workload, workload))
            continue;
        const Comparison *comparison = variant_comparison(variant, cell);
        if (comparison && comparison->fault.hurts_subject)
            return NAN;
        const Summary *summary = variant_summary(variant, cell, cell->metric);
        score += as_gain(cell->metric, log(summary->geometric_mean));
    }
    return isfinite(score) ? score : NAN;
}

static GArray *pairings_over(const Results *results, const char *workload,
                             const VariantResult *variant, const VariantResult *other)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    FOR_EACH (const Cell, cell, results->cells)
        if (streq(cell->workload, workload))
            g_array_append_vals(pairings, &((Pairing){variant, other, cell}), 1);
    return pairings;
}

static bool fails_more(const Results *results, const GArray *pairings)
{
    const Pairing *first = &g_array_index(pairings, Pairing, 0);
    const Comparison sides = {.subject = first->variant->record->name,
                              .baseline = first->baseline->record->name};
    const Fault fault = find_fault(results, &sides, pairings);
    g_free(fault.text);
    return fault.hurts_subject;
}

static void add_best(Results *results, const Rounds *rounds, const char *workload)
{
    g_autofree double *scores = g_new(double, results->variants->len);
    Best best = {.workload = workload, .cells_diverge = workload_diverges(results, workload)};
    FOR_EACH (const VariantResult, variant, results->variants) {
        const double score = scores[variant->place] = score_of(results, variant, workload);
        if (!isnan(score) && (!best.variant || score > scores[best.variant->place]))
            best.variant = variant;
    }
    if (!best.variant)
        return;

    const MetricKind *metric = results_metric(results, workload);
    const double level = next_holm_level(results);
    FOR_EACH (const VariantResult, other, results->variants) {
        if (other == best.variant || isnan(scores[other->place]))
            continue;
        g_autoptr(GArray) pairings = pairings_over(results, workload, best.variant, other);
        if (fails_more(results, pairings))
            return;
        const Estimate lead = rounds_sample(rounds, pairings, NULL).estimate;
        const Verdict verdict =
            stats_verdict(&lead, lead.p_cautious < level ? 0 : 1, results->campaign->margin_pct);
        const bool is_beaten =
            verdict_is_difference(verdict) && as_gain(metric, lead.effect_pct) > 0;
        if (!is_beaten && (!best.rival || scores[other->place] > scores[best.rival->place]))
            best.rival = other;
    }
    g_array_append_val(results->best, best);
}

void find_best_variants(Results *results, const Rounds *rounds)
{
    FOR_EACH (const char, workload, results->workloads)
        if (results_metric(results, workload)->better != BETTER_NEITHER &&
            shows_difference(results, workload))
            add_best(results, rounds, workload);
}
