/*
 * Judges each script of a mix by itself. The weights fix a script's share of the transactions, so
 * its throughput only repeats the mix's effect, and its latency is what gets compared.
 */
#include "analysis/analysis_steps.h"

static const MetricKind *metric_of(const Results *results, const char *script, const char *metric)
{
    g_autofree char *name = script_metric_name(script, metric);
    return results_metric_named(results, name);
}

static bool was_measured(const Results *results, const Cell *cell, const MetricKind *metric)
{
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant_summary(variant, cell, metric)->n > 0)
            return true;
    return false;
}

static void add_script(Results *results, const Rounds *rounds, const Cell *cell, const char *name)
{
    const MetricKind *latency = metric_of(results, name, METRIC_LATENCY);
    const MetricKind *failures = metric_of(results, name, METRIC_FAILED);
    if (!latency || !failures)
        return;
    ScriptResult *script = g_new(ScriptResult, 1);
    *script = (ScriptResult){
        .name = g_strdup(name),
        .cell = *cell,
        .throughput = metric_of(results, name, METRIC_TPS),
        .failures = failures,
        .comparisons = g_ptr_array_new(),
    };
    script->cell.metric = latency;
    g_ptr_array_add(results->scripts, script);

    FOR_EACH (const VariantResult, variant, results->variants) {
        const Comparison comparison = {
            .subject = variant->record->name,
            .baseline = results->baseline->name,
            .workload = cell->workload,
            .cell = &script->cell,
        };
        g_ptr_array_add(script->comparisons, variant->record == results->baseline
                                                 ? NULL
                                                 : add_comparison(results->script_comparisons,
                                                                  comparison, results, rounds));
    }
}

void compare_scripts(Results *results, const Rounds *rounds)
{
    FOR_EACH (const Cell, cell, results->cells) {
        FOR_EACH (const MetricKind, metric, results->metrics) {
            g_autofree char *name = script_of_metric(metric->name, METRIC_TPS);
            if (name && was_measured(results, cell, metric))
                add_script(results, rounds, cell, name);
        }
    }
    judge_family(results, results->script_comparisons);
}

void script_result_free(ScriptResult *script)
{
    g_free(script->name);
    g_ptr_array_unref(script->comparisons);
    g_free(script);
}
