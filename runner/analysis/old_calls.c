#include "analysis/steps.h"

#include <math.h>

#include "analysis/machine_warnings.h"
#include "analysis/machines.h"
#include "analysis/reason.h"

Summary results_summarize(const Results *results, const VariantRecord *variant, const Cell *cell,
                          const char *metric)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    const GPtrArray *trials = results_variant(results, variant->name)->trials;
    g_autofree double *values = g_new(double, trials->len);
    double log_sum = 0;
    FOR_EACH (const TrialResult, trial, trials) {
        const Point point = {trial, trial_figure(trial, cell, metric_kind(metric))};
        if (isfinite(point.value)) {
            values[points->len] = point.value;
            log_sum += log(point.value);
            g_array_append_val(points, point);
        }
    }
    const Moments moments = stats_moments(values, points->len);
    return (Summary){
        .cell = cell,
        .n = moments.n,
        .mean = moments.mean,
        .geometric_mean = isfinite(log_sum) ? exp(log_sum / moments.n) : moments.mean,
        .spread_pct = 100 * moments.deviation / moments.mean,
        .points = points,
    };
}

void summary_clear(Summary *summary)
{
    g_clear_pointer(&summary->points, g_array_unref);
}

bool cell_has_unpaired_baseline(G_GNUC_UNUSED const Results *results, const Cell *cell)
{
    return cell->has_unpaired_baseline;
}

bool segment_is_on_thp(const VariantResult *variant)
{
    return variant->segment_is_on_thp;
}

char *placement_text(const Results *results, const VariantRecord *variant)
{
    return g_strdup(results_variant(results, variant->name)->placement);
}

char *machine_rounds_text(const MachineResult *machine)
{
    return g_strdup(machine->rounds_text);
}

char *failure_rounds(const Failure *failure)
{
    return g_strdup(failure->rounds);
}
