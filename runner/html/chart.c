#include "html/chart.h"

/* A figure has the baseline, and up to this many other series. */
#define SERIES_PER_FIGURE (SVG_STYLES - 1)
/* These three lengths are shares of the chart's width or height. */
#define WIDEST_BAR 0.08
#define BAR_MARKER_HEIGHT 0.04
#define DOTS_ASIDE 0.008 /* the distance of dots from the marker that would hide them */

typedef struct {
    const Chart *chart;
    Axis x;
    Axis y;
} Frame;

static void series_free(Series *series)
{
    g_array_unref(series->line);
    g_array_unref(series->dots);
    g_array_unref(series->rings);
    g_ptr_array_unref(series->traces);
    g_free(series);
}

Chart *chart_new(const char *title, const char *x_label, const char *y_label)
{
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){
        .title = g_strdup(title),
        .x_label = x_label,
        .y_label = y_label,
        .categories = list_new(g_free),
        .series = list_new(series_free),
    };
    return chart;
}

void chart_free(Chart *chart)
{
    g_free(chart->title);
    g_free(chart->subtitle);
    g_ptr_array_unref(chart->categories);
    g_ptr_array_unref(chart->series);
    g_free(chart);
}

int chart_style(unsigned place)
{
    return place == 0 ? 0 : 1 + (int)((place - 1) % SERIES_PER_FIGURE);
}

Series *chart_add_series(Chart *chart, const char *name)
{
    Series *series = g_new(Series, 1);
    *series = (Series){.name = name,
                       .style = chart_style(chart->series->len),
                       .line = spots_new(),
                       .dots = spots_new(),
                       .rings = spots_new(),
                       .traces = list_new(g_array_unref)};
    g_ptr_array_add(chart->series, series);
    return series;
}

void series_add_stroke(Series *series, Coordinates from, Coordinates to)
{
    GArray *stroke = spots_new();
    spots_add(stroke, from.x, from.y);
    spots_add(stroke, to.x, to.y);
    g_ptr_array_add(series->traces, stroke);
}

static void measure_spots(const GArray *spots, Extent *x, Extent *y)
{
    FOR_EACH_VALUE (const Coordinates, spot, spots) {
        extent_add(x, spot->x);
        extent_add(y, spot->y);
    }
}

static bool fit_axes(Frame *frame)
{
    const Chart *chart = frame->chart;
    Extent x = EXTENT_EMPTY;
    Extent y = EXTENT_EMPTY;
    FOR_EACH (const Series, series, chart->series) {
        measure_spots(series->line, &x, &y);
        measure_spots(series->dots, &x, &y);
        measure_spots(series->rings, &x, &EXTENT_EMPTY);
        FOR_EACH (const GArray, trace, series->traces)
            measure_spots(trace, &x, &y);
    }
    if (extent_is_empty(x))
        return false;

    extent_add(&x, 0);

    if (!chart->logarithmic && !chart->zoomed)
        extent_add(&y, 0);
    frame->x = chart->categories->len > 0 ? axis_categories(chart->categories) : axis_linear(x);
    frame->y = chart->logarithmic ? axis_logarithmic(y) : axis_linear(y);
    return true;
}

static void draw_axes(GString *page, const Frame *frame)
{
    for (const Tick *tick = frame->y.ticks; tick < frame->y.ticks + frame->y.tick_count; tick++) {
        const double y = axis_share(&frame->y, tick->value);
        svg_line(page, y == 0 ? "axis" : "grid", (Coordinates){0, y}, (Coordinates){1, y});
        svg_text(page, "y", (Coordinates){0, y}, tick->label.text);
    }
    for (const Tick *tick = frame->x.ticks; tick < frame->x.ticks + frame->x.tick_count; tick++)
        svg_text(page, "x", (Coordinates){axis_share(&frame->x, tick->value), 0}, tick->label.text);
    svg_text(page, "x-label", (Coordinates){0.5, 0}, frame->chart->x_label);
    svg_text(page, "y-label", (Coordinates){0, 1}, frame->chart->y_label);
}

static GArray *place_spots(const Frame *frame, const GArray *spots, double shift)
{
    GArray *placed = spots_new();
    FOR_EACH_VALUE (const Coordinates, spot, spots)
        spots_add(placed, axis_share(&frame->x, spot->x) + shift, axis_share(&frame->y, spot->y));
    return placed;
}

static void draw_joined(GString *page, const Frame *frame, const Series *series, double dots_shift)
{
    FOR_EACH (const GArray, trace, series->traces) {
        g_autoptr(GArray) placed = place_spots(frame, trace, 0);
        svg_curve(page, "trace", placed);
    }
    g_autoptr(GArray) line = place_spots(frame, series->line, 0);
    g_autoptr(GArray) dots = place_spots(frame, series->dots, dots_shift);
    svg_curve(page, "curve", line);
    svg_dots(page, dots);
    FOR_EACH_VALUE (const Coordinates, spot, line)
        svg_marker(page, series->style, *spot);
    g_autoptr(GArray) rings = place_spots(frame, series->rings, 0);
    FOR_EACH_VALUE (const Coordinates, spot, rings)
        svg_ring(page, *spot);
}

/* Bars are not joined by lines: where lines rise, a series further left would seem higher. */
static void draw_bars(GString *page, const Frame *frame, const Series *series, double shift,
                      double width)
{
    g_autoptr(GArray) tops = place_spots(frame, series->line, shift);
    FOR_EACH_VALUE (const Coordinates, top, tops) {
        const double half = 0.44 * width;
        /* A logarithmic axis has no zero for a bar to stand on. */
        if (frame->y.logarithmic) {
            svg_marker(page, series->style, *top);
            continue;
        }
        svg_box(page, "bar", top->x - half, top->x + half, top->y);
        svg_line(page, "top", (Coordinates){top->x - half, top->y},
                 (Coordinates){top->x + half, top->y});
        svg_marker(page, series->style, (Coordinates){top->x, BAR_MARKER_HEIGHT});
    }
    g_autoptr(GArray) dots = place_spots(frame, series->dots, shift);
    svg_dots(page, dots);
}

static void draw_series(GString *page, const Frame *frame, const GPtrArray *shown)
{
    const Chart *chart = frame->chart;
    const double width = MIN(WIDEST_BAR, 0.84 / MAX(chart->categories->len, 1) / shown->len);
    for (unsigned index = 0; index < shown->len; index++) {
        const Series *series = shown->pdata[index];
        svg_style(page, series->style);
        if (chart->bars)
            draw_bars(page, frame, series, width * (index - (shown->len - 1) / 2.0), width);
        else
            draw_joined(page, frame, series, chart->panels ? 0 : DOTS_ASIDE * (index + 2));
        svg_style_end(page);
    }
}

static void draw_frame(GString *page, const Frame *frame, const GPtrArray *shown)
{
    const Chart *chart = frame->chart;
    g_autofree char *description = g_strdup_printf(
        "%s by %s: %s", chart->subtitle ?: chart->y_label, chart->x_label, chart->title);
    markup(page, "<div class='frame'>");
    svg_begin(page, "chart", description);
    draw_axes(page, frame);
    draw_series(page, frame, shown);
    svg_end(page);
    markup(page, "</div>");
}

static void draw_name(GString *page, const Series *series)
{
    svg_key(page, series->style);
    markup(page, "%s", series->name);
    if (series->is_withheld)
        markup(page, " <small class='withheld'>(verdict withheld)</small>");
}

static void draw_group(GString *page, const Frame *frame, const GPtrArray *group)
{
    markup(page, "<figure><figcaption>%s <small class='aside'>%s</small></figcaption>",
           frame->chart->title, frame->chart->subtitle ?: "");
    draw_frame(page, frame, group);
    markup(page, "<ul class='legend'>");
    bool has_rings = false;
    FOR_EACH (const Series, series, group) {
        markup(page, "<li>");
        draw_name(page, series);
        markup(page, "</li>");
        has_rings |= series->rings->len > 0;
    }
    if (has_rings) {
        markup(page, "<li>");
        svg_ring_key(page);
        markup(page, "%s</li>", frame->chart->ring_label);
    }
    markup(page, "</ul></figure>\n");
}

static void draw_panel(GString *page, const Frame *frame, Series *series)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_ptr_array_add(shown, series);
    markup(page, "<figure><figcaption>");
    draw_name(page, series);
    markup(page, "</figcaption>");
    draw_frame(page, frame, shown);
    markup(page, "</figure>\n");
}

GPtrArray *chart_groups(const GPtrArray *items)
{
    GPtrArray *groups = list_new(g_ptr_array_unref);
    for (unsigned next = 1; next < items->len || (groups->len == 0 && items->len > 0);) {
        GPtrArray *group = g_ptr_array_new();
        g_ptr_array_add(group, items->pdata[0]);
        while (next < items->len && group->len <= SERIES_PER_FIGURE)
            g_ptr_array_add(group, items->pdata[next++]);
        g_ptr_array_add(groups, group);
    }
    return groups;
}

bool chart_is_empty(const Chart *chart)
{
    return !fit_axes(&(Frame){.chart = chart});
}

void chart_draw(GString *page, const Chart *chart)
{
    Frame frame = {.chart = chart};
    if (!fit_axes(&frame))
        return;
    if (chart->panels) {
        FOR_EACH (Series, series, chart->series)
            draw_panel(page, &frame, series);
        return;
    }
    g_autoptr(GPtrArray) groups = chart_groups(chart->series);
    FOR_EACH (const GPtrArray, group, groups)
        draw_group(page, &frame, group);
}
