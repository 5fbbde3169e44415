#include "analysis/gate.h"

#include "analysis/analysis_steps.h"

static bool rules_out_slowdown(const Comparison *comparison)
{
    const double margin_pct = comparison->margin_pct;
    const Estimate *worst = comparison->on_worst_machine;
    return least_gain_pct(comparison->metric, &comparison->estimate) >= -margin_pct &&
           (!worst || least_gain_pct(comparison->metric, worst) >= -margin_pct);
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
        if (comparison->reason)
            return (Gate){GATE_NOT_RULED_OUT, comparison};
    FOR_EACH (const Comparison, comparison, judged)
        if (comparison->coverage != COVERAGE_WHOLE && !rules_out_slowdown(comparison))
            return (Gate){GATE_NOT_RULED_OUT, comparison};
    return (Gate){judged->len > 0 ? GATE_PASSED : GATE_NOT_RULED_OUT, NULL};
}
