#include "analysis/gate.h"

#include "analysis/levels.h"

static bool is_against_baseline(const Results *results, const Comparison *comparison)
{
    return !comparison->factor ||
           streq(comparison->baseline, pairs_get(results->baseline->levels, comparison->factor));
}

static bool rules_out_slowdown(const Results *results, const Comparison *comparison)
{
    const double margin_pct = results->campaign->margin_pct;
    return results->metric->better == BETTER_LOWER ? comparison->estimate.high_pct <= margin_pct
                                                   : comparison->estimate.low_pct >= -margin_pct;
}

static bool takes_part(const Results *results, const Comparison *effect, const char *variant)
{
    g_autoptr(GArray) pairings = pairings_of_levels(results, effect);
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        if (streq(pairing->variant->name, variant))
            return true;
    return false;
}

/* A factor effect speaks for the cells that it averages, unless the factors interact. */
static bool is_spoken_for(const Results *results, const Comparison *cell)
{
    FOR_EACH (const Interaction, interaction, results->interactions)
        if (streq(interaction->effect->workload, cell->workload))
            return false;
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (is_against_baseline(results, effect) && streq(effect->workload, cell->workload) &&
            takes_part(results, effect, cell->subject))
            return true;
    return false;
}

Gate results_gate(const Results *results)
{
    g_autoptr(GPtrArray) judged = g_ptr_array_new();
    FOR_EACH (Comparison, effect, results->factor_effects)
        if (is_against_baseline(results, effect))
            g_ptr_array_add(judged, effect);
    g_ptr_array_extend(judged, results->comparisons, NULL, NULL);

    FOR_EACH (const Comparison, comparison, judged)
        if (comparison->verdict == VERDICT_SLOWER)
            return (Gate){GATE_SLOWER, comparison};
    FOR_EACH (const Comparison, comparison, judged)
        if (!rules_out_slowdown(results, comparison) &&
            (comparison->factor || !is_spoken_for(results, comparison)))
            return (Gate){GATE_NOT_RULED_OUT, comparison};
    return (Gate){judged->len > 0 ? GATE_PASSED : GATE_NOT_RULED_OUT, NULL};
}
