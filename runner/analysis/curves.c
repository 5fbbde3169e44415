/* Joins the cells of a workload with a list of rates into curves of latency against load. */
#include "analysis/analysis_steps.h"

static int by_rate(const void *a, const void *b)
{
    const double first = (*(const Cell *const *)a)->rate;
    const double second = (*(const Cell *const *)b)->rate;
    return (first > second) - (first < second);
}

static Curve *curve_for(Results *results, const Cell *cell)
{
    FOR_EACH (Curve, curve, results->curves) {
        const Cell *known = curve->cells->pdata[0];
        if (streq(known->curve, cell->curve) && known->scale == cell->scale &&
            known->clients == cell->clients)
            return curve;
    }
    const Cell whole = {.workload = cell->curve, .scale = cell->scale, .clients = cell->clients};
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){.title = cell_name(&whole),
                     .metric = cell_speed_metric(cell),
                     .cells = g_ptr_array_new(),
                     .limits = g_new0(LoadLimit, results->variants->len)};
    g_ptr_array_add(results->curves, curve);
    return curve;
}

static LoadLimit find_limit(const Curve *curve, const VariantResult *variant)
{
    LoadLimit limit = {0};
    FOR_EACH (const Cell, cell, curve->cells) {
        const TransactionCounts *counts = variant_transactions(variant, cell);
        if (counts->misses_rate) {
            limit.missed_rate = cell->rate;
            break;
        }
        if (counts->pace.runs > 0)
            limit.held_rate = cell->rate;
    }
    return limit;
}

void find_curves(Results *results)
{
    FOR_EACH (Cell, cell, results->cells)
        if (cell->curve)
            g_ptr_array_add(curve_for(results, cell)->cells, cell);
    FOR_EACH (Curve, curve, results->curves) {
        g_ptr_array_sort(curve->cells, by_rate);
        FOR_EACH (const VariantResult, variant, results->variants)
            curve->limits[variant->place] = find_limit(curve, variant);
    }
}

void curve_free(Curve *curve)
{
    g_free(curve->title);
    g_ptr_array_unref(curve->cells);
    g_free(curve->limits);
    g_free(curve);
}

bool is_saturated_point(const Results *results, const Comparison *comparison)
{
    return comparison->fault.kind == FAULT_RATE_MISSED &&
           results_curve_name(results, comparison->workload);
}

const char *results_curve_name(const Results *results, const char *workload)
{
    const WorkloadRecord *record = campaign_workload(results->campaign, workload);
    return record ? pairs_get(record->conditions, CONDITION_CURVE) : NULL;
}
