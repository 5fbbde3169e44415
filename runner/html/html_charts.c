/* The sections of charts: the judged metric by clients, size, time and round, and latency. */
#include "html/html_parts.h"

#include "base/text.h"
#include "base/units.h"
#include "html/chart.h"

/* The most measurements to draw second by second: in one panel, and in the whole report. */
#define MOST_TRACES_IN_PANEL 12
#define MOST_TRACES 400
/* More rounds than this get a panel for each variant, with dots instead of a line. */
#define MOST_JOINED_ROUNDS 24
/* More client counts or scales than this make a curve. */
#define MOST_BAR_GROUPS 3
/* Beyond this many variants times charts, each chart gets a part that folds. */
#define MOST_IN_ONE_GRID 36

typedef enum {
    BY_CLIENTS,
    BY_SCALE,
} Dimension;

static GPtrArray *charts_new(void)
{
    return list_new(chart_free);
}

static Chart *chart_of_metric(const char *title, const char *x_label, const MetricKind *metric)
{
    Chart *chart = chart_new(title, x_label, metric->unit);
    chart->subtitle = html_metric_title(metric);
    return chart;
}

static bool is_withheld(const VariantResult *variant, const Cell *cell)
{
    const Comparison *comparison = variant_comparison(variant, cell);
    return comparison && comparison->reason;
}

static Series *add_series(Chart *chart, const VariantResult *variant, const Cell *cell)
{
    Series *series = chart_add_series(chart, variant->record->name);
    series->is_withheld = is_withheld(variant, cell);
    return series;
}

/* Takes ownership of the chart, and drops it if it is empty. */
static void charts_add(GPtrArray *charts, Chart *chart)
{
    if (chart_is_empty(chart))
        chart_free(chart);
    else
        g_ptr_array_add(charts, chart);
}

static void draw_folded(Document *document, const Chart *chart)
{
    document->style->part(document, chart->title);
    if (chart->panels)
        markup(document->page, "<small class='aside'>%s</small>\n", chart->subtitle);
    markup(document->page, "<div class='charts %s'>\n", chart->panels ? "panels" : "");
    chart_draw(document->page, chart);
    markup(document->page, "</div>\n");
    document_end_part(document);
}

static void draw_section(Document *document, const char *id, const char *title, const char *note,
                         const GPtrArray *charts)
{
    if (charts->len == 0)
        return;
    document->style->section(document, id, title);
    document_paragraph(document, "%s", note);
    const Chart *first = charts->pdata[0];
    if (first->panels ||
        (charts->len > 1 && charts->len * document->variants->len > MOST_IN_ONE_GRID)) {
        FOR_EACH (const Chart, chart, charts)
            draw_folded(document, chart);
    } else {
        markup(document->page, "<div class='charts'>\n");
        FOR_EACH (const Chart, chart, charts)
            chart_draw(document->page, chart);
        markup(document->page, "</div>\n");
    }
}

static void plot_summary(Series *series, double x, const VariantResult *variant, const Cell *cell,
                         const MetricKind *metric)
{
    spots_add(series->line, x, variant_summary(variant, cell, metric)->geometric_mean);
    FOR_EACH (const TrialResult, trial, variant->good_trials)
        spots_add(series->dots, x, trial_figure(trial, cell, metric));
}

static int position(const Cell *cell, Dimension dimension)
{
    return dimension == BY_CLIENTS ? cell->clients : cell->scale;
}

/* Returns `cell` and the cells that differ from it in this dimension alone, in rising order. */
static GPtrArray *cells_along(const GPtrArray *all, const Cell *cell, Dimension dimension)
{
    const Dimension fixed = dimension == BY_CLIENTS ? BY_SCALE : BY_CLIENTS;
    GPtrArray *cells = g_ptr_array_new();
    FOR_EACH (Cell, other, all) {
        if (!streq(other->workload, cell->workload) ||
            position(other, fixed) != position(cell, fixed))
            continue;
        int place = 0;
        FOR_EACH (const Cell, earlier, cells)
            place += position(earlier, dimension) < position(other, dimension);
        g_ptr_array_insert(cells, place, other);
    }
    return cells;
}

static Chart *scaling_chart(const Document *document, const GPtrArray *cells, Dimension dimension)
{
    const Cell *first = cells->pdata[0];
    g_autofree char *title =
        dimension == BY_CLIENTS ? g_strdup_printf("%s, scale %d", first->workload, first->scale)
        : first->clients == 0   ? g_strdup(first->workload)
                                : g_strdup_printf("%s, %s", first->workload,
                                                  format_count(first->clients, "client").text);
    Chart *chart = chart_of_metric(
        title, dimension == BY_CLIENTS ? "clients" : "database size (scale)", first->metric);
    chart->bars = cells->len <= MOST_BAR_GROUPS;
    FOR_EACH (const Cell, cell, cells)
        strings_add(chart->categories, "%d", position(cell, dimension));
    FOR_EACH (const VariantResult, variant, document->variants) {
        Series *series = chart_add_series(chart, variant->record->name);
        for (unsigned index = 0; index < cells->len; index++) {
            const Cell *cell = cells->pdata[index];
            series->is_withheld |= is_withheld(variant, cell);
            plot_summary(series, index, variant, cell, cell->metric);
        }
    }
    return chart;
}

static GPtrArray *scaling_charts(const Document *document, Dimension dimension)
{
    GPtrArray *charts = charts_new();
    FOR_EACH (const Cell, cell, document->cells) {
        g_autoptr(GPtrArray) cells = cells_along(document->cells, cell, dimension);
        if (cells->len > 1 && cells->pdata[0] == cell)
            charts_add(charts, scaling_chart(document, cells, dimension));
    }
    return charts;
}

void html_scaling(Document *document)
{
    g_autoptr(GPtrArray) by_clients = scaling_charts(document, BY_CLIENTS);
    g_autoptr(GPtrArray) by_scale = scaling_charts(document, BY_SCALE);
    draw_section(document, "clients", "By clients",
                 "A bar or marker is a geometric mean, and a dot is a good trial.", by_clients);
    draw_section(document, "size", "By database size",
                 "A bar or marker is a geometric mean, and a dot is a good trial. pgbench's own "
                 "tables take about "
                 "15 MB for each unit of scale.",
                 by_scale);
}

/* Plots up to `most` of the variant's measurements. Returns whether it left any out. */
static bool plot_progress(Series *series, const VariantResult *variant, const Cell *cell,
                          unsigned most)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    FOR_EACH (const TrialResult, trial, variant->good_trials)
        FOR_EACH (MeasurementRecord, run, trial->measurements)
            if (cell_holds(cell, run) && run->progress->len > 1)
                g_ptr_array_add(runs, run);

    const unsigned shown = MIN(runs->len, most);
    for (unsigned index = 0; index < shown; index++) {
        const MeasurementRecord *run = runs->pdata[index * runs->len / shown];
        GArray *trace = spots_new();
        FOR_EACH (const ProgressPoint, point, run->progress)
            spots_add(trace, point->seconds, progress_figure(point, cell->progress_metric));
        g_ptr_array_add(series->traces, trace);
    }
    return shown < runs->len;
}

void html_progress(Document *document)
{
    const GPtrArray *cells = document->cells;
    const unsigned panels = MAX(cells->len * document->variants->len, 1);
    const unsigned most = CLAMP(MOST_TRACES / panels, 2, MOST_TRACES_IN_PANEL);
    g_autoptr(GPtrArray) charts = charts_new();
    bool thinned = false;
    FOR_EACH (const Cell, cell, cells) {
        g_autofree char *title = cell_name(cell);
        Chart *chart = chart_of_metric(title, "seconds", cell->progress_metric);
        chart->panels = true;
        FOR_EACH (const VariantResult, variant, document->variants)
            thinned |= plot_progress(add_series(chart, variant, cell), variant, cell, most);
        charts_add(charts, chart);
    }
    g_autoptr(GString) note =
        g_string_new("A line is one measurement, after its warm-up. A measurement whose line "
                     "still rises or falls had not settled.");
    if (thinned)
        g_string_append_printf(
            note, " Each panel shows %u measurements, spread evenly over the campaign.", most);
    draw_section(document, "time", "Over time", note->str, charts);
}

static Chart *rounds_chart(const Document *document, const Cell *cell)
{
    const bool joined = document->results->campaign->rounds <= MOST_JOINED_ROUNDS;
    g_autofree char *title = cell_name(cell);
    Chart *chart = chart_of_metric(title, "round", cell->metric);
    chart->zoomed = true;
    chart->panels = !joined;
    for (int round = 1; joined && round <= document->results->campaign->rounds; round++)
        strings_add(chart->categories, "%d", round);
    FOR_EACH (const VariantResult, variant, document->variants) {
        Series *series = add_series(chart, variant, cell);
        /* The trials are not in the order of their rounds where a round was attempted again. */
        for (unsigned index = 0; index < chart->categories->len; index++)
            FOR_EACH (const TrialResult, trial, variant->good_trials)
                if (trial->record->round == (int)index + 1)
                    spots_add(series->line, index, trial_figure(trial, cell, cell->metric));
        if (!joined)
            FOR_EACH (const TrialResult, trial, variant->good_trials)
                spots_add(series->dots, trial->record->round,
                          trial_figure(trial, cell, cell->metric));
    }
    return chart;
}

void html_rounds(Document *document)
{
    if (document->results->campaign->rounds < 2)
        return;
    g_autoptr(GPtrArray) charts = charts_new();
    FOR_EACH (const Cell, cell, document->cells)
        charts_add(charts, rounds_chart(document, cell));
    draw_section(
        document, "rounds", "By round",
        "Where all variants move together, the machine's speed changed. Comparing within rounds "
        "cancels that. The axes need not start at zero.",
        charts);
}

static Chart *latency_chart(const Document *document, const Cell *cell)
{
    static const char *const percentiles[] = {METRIC_LATENCY_P50, METRIC_LATENCY_P95,
                                              METRIC_LATENCY_P99, METRIC_LATENCY_P999};
    g_autofree char *title = cell_name(cell);
    Chart *chart = chart_new(title, "percentile", "ms");
    chart->logarithmic = true;
    chart->bars = true;
    strings_add_all(chart->categories, "p50", "p95", "p99", "p99.9", NULL);
    FOR_EACH (const VariantResult, variant, document->variants) {
        Series *series = add_series(chart, variant, cell);
        for (size_t index = 0; index < G_N_ELEMENTS(percentiles); index++)
            plot_summary(series, (double)index, variant, cell, metric_kind(percentiles[index]));
    }
    return chart;
}

void html_latency(Document *document)
{
    g_autoptr(GPtrArray) charts = charts_new();
    FOR_EACH (const Cell, cell, document->cells)
        charts_add(charts, latency_chart(document, cell));
    draw_section(document, "latency", "Latency",
                 "A dot is a good trial and a marker is their geometric mean. Lower is better, and "
                 "the axis is logarithmic.",
                 charts);
}
