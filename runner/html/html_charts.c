/* The judged metric by clients, by size, over time and by round; and percentiles of latency. */
#include "html/html_parts.h"

#include "base/metrics.h"
#include "base/text.h"
#include "html/chart.h"
#include "html/html_markup.h"

/* Runs drawn second by second: in one panel, and roughly in the whole report. */
#define MOST_TRACES_IN_PANEL 12
#define MOST_TRACES 400
/* More rounds than this get a panel for each variant, with dots instead of a line. */
#define MOST_JOINED_ROUNDS 24
/* More client counts or scales than this make a curve. */
#define MOST_BAR_GROUPS 3
/* Variants times charts. */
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

static bool is_withheld(const ShownVariant *variant, const Cell *cell)
{
    const Comparison *comparison = variant_comparison(variant->result, cell);
    return comparison && comparison->reason;
}

static Series *add_series(Chart *chart, const ShownVariant *variant, const Cell *cell)
{
    Series *series = chart_add_series(chart, variant->name);
    series->is_withheld = is_withheld(variant, cell);
    return series;
}

/* Takes the chart. */
static void charts_add(GPtrArray *charts, Chart *chart)
{
    if (chart_is_empty(chart))
        chart_free(chart);
    else
        g_ptr_array_add(charts, chart);
}

static void draw_folded(Html *html, const Chart *chart, bool open)
{
    html_fold(html, chart->title, open);
    if (chart->panels)
        markup(html->page, "<small class='aside'>%s</small>\n", chart->subtitle);
    markup(html->page, "<div class='charts %s'>\n", chart->panels ? "panels" : "");
    chart_draw(html->page, chart);
    markup(html->page, "</div>\n");
    html_fold_end(html);
}

static void draw_section(Html *html, const char *id, const char *title, const char *note,
                         const GPtrArray *charts)
{
    if (charts->len == 0)
        return;
    html_section(html, id, title);
    markup_note(html->page, "%s", note);
    const Chart *first = charts->pdata[0];
    if (first->panels ||
        (charts->len > 1 && charts->len * html->shown->variants->len > MOST_IN_ONE_GRID)) {
        FOR_EACH (const Chart, chart, charts)
            draw_folded(html, chart, chart == first || html_is_small(html));
    } else {
        markup(html->page, "<div class='charts'>\n");
        FOR_EACH (const Chart, chart, charts)
            chart_draw(html->page, chart);
        markup(html->page, "</div>\n");
    }
    html_section_end(html);
}

static Summary summarize(const Html *html, const ShownVariant *variant, const Cell *cell,
                         const char *metric)
{
    return results_summarize(html->results, variant->result->record, cell, metric);
}

static void plot_summary(Series *series, double x, const Summary *summary)
{
    spots_add(series->line, x, summary->geometric_mean);
    FOR_EACH_VALUE (const Point, point, summary->points)
        spots_add(series->dots, x, point->value);
}

static int position(const Cell *cell, Dimension dimension)
{
    return dimension == BY_CLIENTS ? cell->clients : cell->scale;
}

/* The cells that differ from `cell` in this dimension alone, and itself, in rising order. */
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

static Chart *scaling_chart(const Html *html, const GPtrArray *cells, Dimension dimension)
{
    const Cell *first = cells->pdata[0];
    g_autofree char *title = dimension == BY_CLIENTS
                                 ? g_strdup_printf("%s, scale %d", first->workload, first->scale)
                                 : g_strdup_printf("%s, %s", first->workload,
                                                   format_count(first->clients, "client").text);
    Chart *chart = chart_of_metric(
        title, dimension == BY_CLIENTS ? "clients" : "database size (scale)", first->metric);
    chart->bars = cells->len <= MOST_BAR_GROUPS;
    FOR_EACH (const Cell, cell, cells)
        strings_add(chart->categories, "%d", position(cell, dimension));
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        Series *series = chart_add_series(chart, variant->name);
        for (unsigned index = 0; index < cells->len; index++) {
            const Cell *cell = cells->pdata[index];
            g_auto(Summary) summary = summarize(html, variant, cell, cell->metric->name);
            series->is_withheld |= is_withheld(variant, cell);
            plot_summary(series, index, &summary);
        }
    }
    return chart;
}

static GPtrArray *scaling_charts(const Html *html, Dimension dimension)
{
    GPtrArray *charts = charts_new();
    FOR_EACH (const Cell, cell, html->shown->cells) {
        g_autoptr(GPtrArray) cells = cells_along(html->shown->cells, cell, dimension);
        if (cells->len > 1 && cells->pdata[0] == cell)
            charts_add(charts, scaling_chart(html, cells, dimension));
    }
    return charts;
}

void html_scaling(Html *html)
{
    g_autoptr(GPtrArray) by_clients = scaling_charts(html, BY_CLIENTS);
    g_autoptr(GPtrArray) by_scale = scaling_charts(html, BY_SCALE);
    draw_section(html, "clients", "By clients", "Geometric means, with a dot for each good trial.",
                 by_clients);
    draw_section(html, "size", "By database size",
                 "Geometric means, with a dot for each good trial. pgbench's own tables take about "
                 "15 MB for each unit of scale.",
                 by_scale);
}

/* pgbench's progress lines have only these two, and under a rate the throughput tells nothing. */
static const MetricKind *progress_metric(const Html *html, const Cell *cell)
{
    const WorkloadRecord *workload = campaign_workload(html->results->campaign, cell->workload);
    const char *judged = cell->metric->name;
    const bool by_latency = g_str_has_prefix(judged, "latency_") ||
                            (workload && workload->rate > 0 && !streq(judged, METRIC_TPS));
    return metric_kind(by_latency ? METRIC_LATENCY : METRIC_TPS);
}

/* Returns whether it had to leave some runs out. */
static bool plot_progress(Series *series, const Summary *summary, const MetricKind *metric,
                          unsigned most)
{
    const bool is_tps = streq(metric->name, METRIC_TPS);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    FOR_EACH_VALUE (const Point, point, summary->points)
        FOR_EACH (MeasurementRecord, run, point->trial->measurements)
            if (cell_holds(summary->cell, run) && run->progress->len > 1)
                g_ptr_array_add(runs, run);

    const unsigned shown = MIN(runs->len, most);
    for (unsigned index = 0; index < shown; index++) {
        const MeasurementRecord *run = runs->pdata[index * runs->len / shown];
        GArray *trace = spots_new();
        FOR_EACH (const ProgressPoint, point, run->progress)
            spots_add(trace, point->seconds, is_tps ? point->tps : point->latency_ms);
        g_ptr_array_add(series->traces, trace);
    }
    return shown < runs->len;
}

void html_progress(Html *html)
{
    const GPtrArray *cells = html->shown->cells;
    const unsigned panels = MAX(cells->len * html->shown->variants->len, 1);
    const unsigned most = CLAMP(MOST_TRACES / panels, 2, MOST_TRACES_IN_PANEL);
    g_autoptr(GPtrArray) charts = charts_new();
    bool thinned = false;
    FOR_EACH (const Cell, cell, cells) {
        g_autofree char *title = cell_name(cell);
        const MetricKind *metric = progress_metric(html, cell);
        Chart *chart = chart_of_metric(title, "seconds", metric);
        chart->panels = true;
        FOR_EACH (const ShownVariant, variant, html->shown->variants) {
            g_auto(Summary) summary = summarize(html, variant, cell, METRIC_TPS);
            thinned |= plot_progress(add_series(chart, variant, cell), &summary, metric, most);
        }
        charts_add(charts, chart);
    }
    g_autoptr(GString) note = g_string_new("A line is one measurement, after its warm-up. One that "
                                           "still rises or falls had not settled.");
    if (thinned)
        g_string_append_printf(note, " Each panel shows %u, spread evenly over the campaign.",
                               most);
    draw_section(html, "time", "Over time", note->str, charts);
}

static Chart *rounds_chart(const Html *html, const Cell *cell)
{
    const bool joined = html->results->campaign->rounds <= MOST_JOINED_ROUNDS;
    g_autofree char *title = cell_name(cell);
    Chart *chart = chart_of_metric(title, "round", cell->metric);
    chart->zoomed = true;
    chart->panels = !joined;
    for (int round = 1; joined && round <= html->results->campaign->rounds; round++)
        strings_add(chart->categories, "%d", round);
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        Series *series = add_series(chart, variant, cell);
        g_auto(Summary) summary = summarize(html, variant, cell, cell->metric->name);
        /* A round that was attempted again ran out of turn. */
        for (unsigned index = 0; index < chart->categories->len; index++)
            FOR_EACH_VALUE (const Point, point, summary.points)
                if (point->trial->record->round == (int)index + 1)
                    spots_add(series->line, index, point->value);
        if (!joined)
            FOR_EACH_VALUE (const Point, point, summary.points)
                spots_add(series->dots, point->trial->record->round, point->value);
    }
    return chart;
}

void html_rounds(Html *html)
{
    if (html->results->campaign->rounds < 2)
        return;
    g_autoptr(GPtrArray) charts = charts_new();
    FOR_EACH (const Cell, cell, html->shown->cells)
        charts_add(charts, rounds_chart(html, cell));
    draw_section(html, "rounds", "By round",
                 "Where all variants move together, the machine changed; comparing within rounds "
                 "cancels that. The axes need not start at zero.",
                 charts);
}

static Chart *latency_chart(const Html *html, const Cell *cell)
{
    static const char *const percentiles[] = {METRIC_LATENCY_P50, METRIC_LATENCY_P95,
                                              METRIC_LATENCY_P99, METRIC_LATENCY_P999};
    g_autofree char *title = cell_name(cell);
    Chart *chart = chart_new(title, "percentile", "ms");
    chart->logarithmic = true;
    chart->bars = true;
    strings_add_all(chart->categories, "p50", "p95", "p99", "p99.9", NULL);
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        Series *series = add_series(chart, variant, cell);
        for (size_t index = 0; index < G_N_ELEMENTS(percentiles); index++) {
            g_auto(Summary) summary = summarize(html, variant, cell, percentiles[index]);
            plot_summary(series, (double)index, &summary);
        }
    }
    return chart;
}

void html_latency(Html *html)
{
    g_autoptr(GPtrArray) charts = charts_new();
    FOR_EACH (const Cell, cell, html->shown->cells)
        charts_add(charts, latency_chart(html, cell));
    draw_section(html, "latency", "Latency",
                 "A dot is a good trial and a marker is their geometric mean. Lower is better, and "
                 "the scale "
                 "is logarithmic.",
                 charts);
}
