/* Warns that the speed did not hold steady in a measurement, a trial or the campaign. */
#include "analysis/analysis_steps.h"

#include <math.h>

/* A trend must be both large and significant, or readers would learn to skip the warnings. */
#define LEAST_CHANGE_PCT 5
#define LEAST_CHANGE_IN_RUN_PCT 10
#define TREND_SIGNIFICANCE 0.01
/* The level within a measurement is stricter, because neighbouring seconds are not independent. */
#define IN_RUN_SIGNIFICANCE 0.001

/* Adds a good trial's points in one cell. x runs from 0 to 1, so the slope is the whole change. */
typedef void AddPoints(Trend *trend, const TrialResult *trial, const Cell *cell);

typedef struct {
    AddPoints *add_points;
    const MetricKind *(*metric_of)(const Cell *cell);
    double least_change_pct;
    double significance;
    const char *span;
    const char *if_improving; /* the advice for each direction, or NULL to give no warning */
    const char *if_worsening;
} TrendCheck;

static void add_progress(Trend *trend, const MeasurementRecord *measurement,
                         const MetricKind *metric)
{
    const unsigned lines = measurement->progress->len;
    const double mean = metrics_get(measurement->metrics, metric->name);
    /* The speed rises and falls within a checkpoint cycle, however steady the state is. */
    if (lines < 3 || !(mean > 0) || metrics_get(measurement->metrics, METRIC_CYCLE) > 0)
        return;
    g_autofree double *x = g_new(double, lines);
    g_autofree double *y = g_new(double, lines);
    unsigned count = 0;
    for (unsigned i = 0; i < lines; i++) {
        const ProgressPoint *point = measurement->progress->pdata[i];
        x[count] = (double)i / (lines - 1);
        /* The figure is not taken as a logarithm, because it is 0 in a stalled second. */
        y[count] = progress_figure(point, metric) / mean;
        count += isfinite(y[count]) ? 1 : 0;
    }
    trend_add_group(trend, x, y, count);
}

static void add_runs(Trend *trend, const TrialResult *trial, const Cell *cell)
{
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement))
            add_progress(trend, measurement, cell_progress_speed_metric(cell));
}

static void add_repeats(Trend *trend, const TrialResult *trial, const Cell *cell)
{
    const MetricKind *metric = cell_speed_metric(cell);
    const double mean = trial_figure(trial, cell, metric);
    if (!(mean > 0))
        return;
    g_autofree double *x = g_new(double, trial->measurements->len);
    g_autofree double *y = g_new(double, trial->measurements->len);
    unsigned count = 0;
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement))
            y[count++] = metrics_get(measurement->metrics, metric->name) / mean;
    for (unsigned i = 0; i < count; i++)
        x[i] = (double)i / MAX(count - 1, 1);
    trend_add_group(trend, x, y, count);
}

/* Returns the change over the span, or 0 unless it is both large and significant. */
static double change_pct_of(const GPtrArray *trials, const TrendCheck *check, const Cell *cell)
{
    Trend trend = {0};
    FOR_EACH (const TrialResult, trial, trials)
        if (trial->record->status == TRIAL_OK)
            check->add_points(&trend, trial, cell);

    const double change_pct = 100 * trend_slope(&trend);
    return fabs(change_pct) >= check->least_change_pct && trend_p(&trend) < check->significance
               ? change_pct
               : 0;
}

/* The cells and variants in which a metric moved one way, and the range of the changes. */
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
    FOR_EACH (const VariantResult, variant, results->variants)
        if (note_change(movement, change_pct_of(variant->trials, check, cell)))
            g_ptr_array_add(variants, variant->record->name);

    g_autofree char *name = cell_name(cell);
    g_autofree char *list = join_at_most(variants, ", ", MOST_LISTED);
    if (variants->len == results->variants->len ||
        note_change(movement, change_pct_of(results->trials, check, cell)))
        strings_add(movement->places, "%s", name);
    else if (variants->len > 0)
        strings_add(movement->places, "%s on %s", list, name);
}

static void check_direction(Results *results, const TrendCheck *check, const MetricKind *metric,
                            int sign)
{
    const bool improves = as_gain(metric, sign) > 0;
    const char *advice = improves ? check->if_improving : check->if_worsening;
    if (!advice)
        return;
    g_autoptr(GPtrArray) places = list_new(g_free);
    Movement movement = {sign, places, INFINITY, 0};
    FOR_EACH (const Cell, cell, results->cells)
        if (check->metric_of(cell) == metric)
            check_cell(results, check, cell, &movement);
    if (places->len == 0)
        return;

    g_autofree char *list = join_at_most(places, "; ", MOST_LISTED);
    g_autofree char *size =
        movement.least_pct < movement.most_pct
            ? g_strdup_printf("%.0f%% to %.0f%%", movement.least_pct, movement.most_pct)
            : g_strdup_printf("about %.0f%%", movement.most_pct);
    strings_add(results->warnings, "%c%s was %s%s %s, by %s of its mean (%s). %s",
                g_ascii_toupper(*metric->label), metric->label + 1, improves ? "still " : "",
                sign > 0 ? "rising" : "falling", check->span, size, list, advice);
}

static void check_cells(Results *results, const TrendCheck *check)
{
    FOR_EACH (const MetricKind, metric, results->metrics) {
        check_direction(results, check, metric, 1);
        check_direction(results, check, metric, -1);
    }
}

/* A trial's cells are not independent, so drift is judged by their mean logarithm. */
static double trial_level(const Results *results, const TrialResult *trial,
                          const MetricKind *metric)
{
    double sum = 0;
    int cells = 0;
    FOR_EACH (const Cell, cell, results->cells) {
        if (cell_speed_metric(cell) == metric) {
            sum += log(trial_figure(trial, cell, metric));
            cells++;
        }
    }
    return cells > 0 ? sum / cells : NAN;
}

/* `places` gives each trial of one machine its number among them, from 1. */
static void check_drift(Results *results, GHashTable *places, const MetricKind *metric,
                        const char *machine)
{
    Trend trend = {0};
    const unsigned trials = g_hash_table_size(places);
    g_autofree double *x = g_new(double, trials);
    g_autofree double *y = g_new(double, trials);
    FOR_EACH (const VariantResult, variant, results->variants) {
        unsigned count = 0;
        FOR_EACH (const TrialResult, trial, variant->trials) {
            const unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, trial));
            if (place == 0)
                continue;
            x[count] = (double)(place - 1) / MAX(trials - 1, 1);
            y[count] = trial_level(results, trial, metric);
            count += isfinite(y[count]) ? 1 : 0;
        }
        trend_add_group(&trend, x, y, count);
    }

    const double change_pct = 100 * expm1(trend_slope(&trend));
    if (fabs(change_pct) >= LEAST_CHANGE_PCT && trend_p(&trend) < TREND_SIGNIFICANCE)
        strings_add(results->warnings,
                    "%c%s drifted %s by about %.0f%% over the campaign%s%s. %s Look for "
                    "other load, heat or a filling disk.",
                    g_ascii_toupper(*metric->label), metric->label + 1,
                    change_pct > 0 ? "up" : "down", fabs(change_pct), machine ? " on " : "",
                    machine ?: "",
                    results->campaign->rounds % 2 == 0
                        ? "The order of trials cancels steady drift, but it widens the intervals."
                        : "Only an even number of rounds cancels steady drift.");
}

static void check_machines(Results *results)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    FOR_EACH (const Cell, cell, results->cells)
        if (!g_ptr_array_find(metrics, cell_speed_metric(cell), NULL))
            g_ptr_array_add(metrics, (void *)cell_speed_metric(cell));
    g_autoptr(GPtrArray) machines = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials)
        strings_add_once(machines, trial->record->machine ?: "");
    FOR_EACH (const char, machine, machines) {
        g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
        FOR_EACH (TrialResult, trial, results->trials)
            if (streq(trial->record->machine ?: "", machine))
                g_hash_table_insert(places, trial, GUINT_TO_POINTER(g_hash_table_size(places) + 1));
        FOR_EACH (const MetricKind, metric, metrics)
            check_drift(results, places, metric, machines->len > 1 ? machine : NULL);
    }
}

void warn_of_trends(Results *results)
{
    const TrendCheck in_run = {
        .add_points = add_runs,
        .metric_of = cell_progress_speed_metric,
        .least_change_pct = LEAST_CHANGE_IN_RUN_PCT,
        .significance = IN_RUN_SIGNIFICANCE,
        .span = "through the measurement",
        .if_improving = "Lengthen the warmup.",
        .if_worsening =
            "The figure depends on the duration: look for bloat, or a cache that fills.",
    };
    const TrendCheck over_repeats = {
        .add_points = add_repeats,
        .metric_of = cell_speed_metric,
        .least_change_pct = LEAST_CHANGE_PCT,
        .significance = TREND_SIGNIFICANCE,
        .span = "from a trial's first repeat to its last",
        .if_worsening = "Each repeat inherits what the one before left behind, such as dead rows.",
    };
    check_cells(results, &in_run);
    check_cells(results, &over_repeats);
    check_machines(results);
}
