#include "analysis/trends.h"

#include <math.h>

#include "base/text.h"
#include "stats/trend.h"

/* A trend must be both large and sure, or readers would learn to skip the warnings. */
#define LEAST_CHANGE_PCT 5
#define LEAST_CHANGE_IN_RUN_PCT 10
#define TREND_SIGNIFICANCE 0.01
/* Stricter, because neighbouring seconds are not independent. */
#define IN_RUN_SIGNIFICANCE 0.001

/* Adds a good trial's points in one cell. x runs from 0 to 1, so the slope is the whole change. */
typedef void AddPoints(Trend *trend, const TrialResult *trial, const Cell *cell);

typedef struct {
    AddPoints *add_points;
    double least_change_pct;
    double significance;
    const char *span;
    const char *if_rising; /* NULL where that is no cause for a warning */
    const char *if_falling;
} TrendCheck;

static void add_progress(Trend *trend, const MeasurementRecord *measurement)
{
    const unsigned count = measurement->progress->len;
    const double mean_tps = metrics_get(measurement->metrics, METRIC_TPS);
    if (count < 3 || !(mean_tps > 0))
        return;
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new(double, count);
    for (unsigned i = 0; i < count; i++) {
        x[i] = (double)i / (count - 1);
        /* Not a logarithm: a stalled second has 0 tps. */
        y[i] = ((const ProgressPoint *)measurement->progress->pdata[i])->tps / mean_tps;
    }
    trend_add_group(trend, x, y, count);
}

static void add_runs(Trend *trend, const TrialResult *trial, const Cell *cell)
{
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement))
            add_progress(trend, measurement);
}

static void add_repeats(Trend *trend, const TrialResult *trial, const Cell *cell)
{
    const double mean_tps = trial_figure(trial, cell, METRIC_TPS);
    if (!(mean_tps > 0))
        return;
    g_autofree double *x = g_new(double, trial->measurements->len);
    g_autofree double *y = g_new(double, trial->measurements->len);
    unsigned count = 0;
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement))
            y[count++] = metrics_get(measurement->metrics, METRIC_TPS) / mean_tps;
    for (unsigned i = 0; i < count; i++)
        x[i] = (double)i / MAX(count - 1, 1);
    trend_add_group(trend, x, y, count);
}

/* 0 unless it is both large and sure. `variant` is NULL for all of them together. */
static double change_pct_of(const Results *results, const TrendCheck *check, const Cell *cell,
                            const char *variant)
{
    Trend trend = {0};
    FOR_EACH (const TrialResult, trial, results->trials)
        if (trial->record->status == TRIAL_OK &&
            (!variant || streq(trial->record->variant, variant)))
            check->add_points(&trend, trial, cell);

    const double change_pct = 100 * trend_slope(&trend);
    return fabs(change_pct) >= check->least_change_pct && trend_p(&trend) < check->significance
               ? change_pct
               : 0;
}

/* Where throughput moved one way, and by how much. */
typedef struct {
    int sign;
    GPtrArray *places;
    double least_pct;
    double most_pct;
} Movement;

static bool note_change(Movement *movement, double change_pct)
{
    if (change_pct * movement->sign <= 0)
        return false;
    movement->least_pct = fmin(movement->least_pct, round(fabs(change_pct)));
    movement->most_pct = fmax(movement->most_pct, round(fabs(change_pct)));
    return true;
}

static void check_cell(const Results *results, const TrendCheck *check, const Cell *cell,
                       Movement *movement)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    FOR_EACH (const VariantRecord, variant, results->campaign->variants)
        if (note_change(movement, change_pct_of(results, check, cell, variant->name)))
            g_ptr_array_add(variants, variant->name);

    g_autofree char *name = cell_name(cell);
    g_autofree char *list = strings_join(variants, ", ");
    if (variants->len == results->variants->len ||
        note_change(movement, change_pct_of(results, check, cell, NULL)))
        strings_add(movement->places, "%s", name);
    else if (variants->len > 0)
        strings_add(movement->places, "%s on %s", list, name);
}

static void check_direction(Results *results, const TrendCheck *check, int sign)
{
    const char *advice = sign > 0 ? check->if_rising : check->if_falling;
    if (!advice)
        return;
    g_autoptr(GPtrArray) places = list_new(g_free);
    Movement movement = {sign, places, INFINITY, 0};
    FOR_EACH (const Cell, cell, results->cells)
        check_cell(results, check, cell, &movement);
    if (places->len == 0)
        return;

    g_autofree char *list = strings_join(places, "; ");
    g_autofree char *size =
        movement.least_pct < movement.most_pct
            ? g_strdup_printf("%.0f%% to %.0f%%", movement.least_pct, movement.most_pct)
            : g_strdup_printf("about %.0f%%", movement.most_pct);
    strings_add(results->warnings, "Throughput %s %s, by %s of its mean (%s). %s",
                sign > 0 ? "was still rising" : "was falling", check->span, size, list, advice);
}

static void check_cells(Results *results, const TrendCheck *check)
{
    check_direction(results, check, 1);
    check_direction(results, check, -1);
}

/* The mean of ln(tps) over the cells, since a trial's cells share its luck; NAN if it lacks one. */
static double trial_level(const Results *results, const TrialResult *trial)
{
    double sum = 0;
    FOR_EACH (const Cell, cell, results->cells)
        sum += log(trial_figure(trial, cell, METRIC_TPS));
    return sum / results->cells->len;
}

static void check_drift(Results *results, const GPtrArray *trials, const char *machine)
{
    Trend trend = {0};
    g_autofree double *x = g_new(double, trials->len);
    g_autofree double *y = g_new(double, trials->len);
    FOR_EACH (const VariantRecord, variant, results->campaign->variants) {
        unsigned count = 0;
        for (unsigned place = 0; place < trials->len; place++) {
            const TrialResult *trial = trials->pdata[place];
            if (!streq(trial->record->variant, variant->name))
                continue;
            x[count] = (double)place / MAX(trials->len - 1, 1);
            y[count] = trial_level(results, trial);
            count += isfinite(y[count]) ? 1 : 0;
        }
        trend_add_group(&trend, x, y, count);
    }

    const double change_pct = 100 * expm1(trend_slope(&trend));
    if (fabs(change_pct) >= LEAST_CHANGE_PCT && trend_p(&trend) < TREND_SIGNIFICANCE)
        strings_add(results->warnings,
                    "Throughput drifted %s by about %.0f%% over the campaign%s%s. %s Look for "
                    "other load, heat or a filling disk.",
                    change_pct > 0 ? "up" : "down", fabs(change_pct), machine ? " on " : "",
                    machine ?: "",
                    results->campaign->rounds % 2 == 0
                        ? "The order of trials cancels steady drift, but it widens the intervals."
                        : "Only an even number of rounds cancels steady drift.");
}

static void check_machines(Results *results)
{
    g_autoptr(GPtrArray) machines = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials)
        strings_add_once(machines, trial->record->machine ?: "");
    FOR_EACH (const char, machine, machines) {
        g_autoptr(GPtrArray) trials = g_ptr_array_new();
        FOR_EACH (TrialResult, trial, results->trials)
            if (streq(trial->record->machine ?: "", machine))
                g_ptr_array_add(trials, trial);
        check_drift(results, trials, machines->len > 1 ? machine : NULL);
    }
}

void warn_of_trends(Results *results)
{
    const TrendCheck in_run = {
        .add_points = add_runs,
        .least_change_pct = LEAST_CHANGE_IN_RUN_PCT,
        .significance = IN_RUN_SIGNIFICANCE,
        .span = "through the measurement",
        .if_rising = "Lengthen the warmup.",
        .if_falling = "The figure depends on the duration: look for bloat, or a cache that fills.",
    };
    const TrendCheck over_repeats = {
        .add_points = add_repeats,
        .least_change_pct = LEAST_CHANGE_PCT,
        .significance = TREND_SIGNIFICANCE,
        .span = "from a trial's first repeat to its last",
        .if_falling = "Each repeat inherits what the one before left behind, such as dead rows.",
    };
    check_cells(results, &in_run);
    check_cells(results, &over_repeats);
    check_machines(results);
}
