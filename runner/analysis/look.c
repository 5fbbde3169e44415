#include "analysis/look.h"

#include <math.h>

#include "analysis/analysis_steps.h"
#include "stats/sequence.h"

static bool has_withheld_effect(const Results *results, const char *workload)
{
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (effect->reason && streq(effect->workload, workload))
            return true;
    return false;
}

/* One variant that fails withholds every average that it is part of, but not the others' cells. */
GPtrArray *deciding_comparisons(const Results *results)
{
    GPtrArray *deciding = g_ptr_array_new();
    g_ptr_array_extend(deciding, results->factor_effects, NULL, NULL);
    FOR_EACH (const char, workload, results->workloads) {
        const bool lacks_averages = has_withheld_effect(results, workload);
        FOR_EACH (Comparison, comparison, results->comparisons)
            if (streq(comparison->workload, workload) &&
                (lacks_averages || comparison->coverage != COVERAGE_WHOLE))
                g_ptr_array_add(deciding, comparison);
    }
    return deciding;
}

Obstacle obstacle_of(const Comparison *comparison)
{
    if (comparison->verdict != VERDICT_INCONCLUSIVE)
        return OBSTACLE_NONE;
    if (comparison->fault.kind == FAULT_ANSWERS)
        return OBSTACLE_ANSWERS;
    if (comparison->reason)
        return comparison->fault.kind == FAULT_RATE_MISSED ? OBSTACLE_RATE : OBSTACLE_FAILURES;
    if (comparison->has_zero)
        return OBSTACLE_ZERO;
    return stats_is_pinned_to_layout(&comparison->estimate) ? OBSTACLE_LAYOUT : OBSTACLE_NONE;
}

/* Counts the rounds that were tried, whatever came of them. A failing variant may be skipped. */
static int count_tried_rounds(const Results *results)
{
    int most = 0;
    FOR_EACH (const VariantResult, variant, results->variants)
        most = MAX(most, variant->good_rounds + variant->failed_rounds);
    return most;
}

/*
 * Sides that fail alike withhold nothing, and may yet never give a pair. A comparison is given up
 * when it has lost as many rounds as it needed for its first interval, and still has none.
 */
static bool is_open(const Comparison *comparison, int tried_rounds)
{
    const Estimate *estimate = &comparison->estimate;
    const bool lacks_pairs =
        !estimate_has_interval(estimate) && tried_rounds - estimate->log_ratios.n >= SEQUENCE_START;
    return comparison->verdict == VERDICT_INCONCLUSIVE &&
           obstacle_of(comparison) == OBSTACLE_NONE && !lacks_pairs;
}

/* Before there are intervals, the standard error orders the comparisons as their widths will. */
static double uncertainty(const Comparison *comparison)
{
    const Moments *log_ratios = &comparison->estimate.log_ratios;
    return log_ratios->n > 1 ? log_ratios->deviation / sqrt(log_ratios->n) : 0;
}

Look campaign_look(const CampaignRecord *campaign)
{
    g_autoptr(Results) results = results_of_verdicts(campaign);
    g_autoptr(GPtrArray) deciding = deciding_comparisons(results);
    const int tried_rounds = count_tried_rounds(results);
    Look look = {.estimate = stats_estimate(NULL, 0)};
    const Comparison *widest = NULL;
    FOR_EACH (const Comparison, comparison, deciding) {
        look.has_verdict |= comparison->verdict != VERDICT_INCONCLUSIVE;
        if (!is_open(comparison, tried_rounds))
            continue;
        look.open++;
        if (!widest || uncertainty(comparison) > uncertainty(widest))
            widest = comparison;
    }
    look.is_settled = look.open == 0 && tried_rounds >= SEQUENCE_START;
    if (widest) {
        look.widest = g_strdup_printf("%s vs %s", widest->subject, widest->baseline);
        look.estimate = widest->estimate;
    }
    return look;
}

void look_clear(Look *look)
{
    g_clear_pointer(&look->widest, g_free);
}
