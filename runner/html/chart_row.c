#include "html/chart_row.h"

#include <math.h>

#include "html/html_markup.h"
#include "html/svg.h"

/* Dots are dealt over a few heights, so that close ones do not hide each other. */
#define DOT_HEIGHTS 5

static void draw_upright(GString *page, const char *class, const Axis *axis, double value,
                         double inset)
{
    const double x = axis_share(axis, value);
    if (isfinite(value))
        svg_line(page, class, (Spot){x, inset}, (Spot){x, 1 - inset});
}

/* The figures stand beside it in the row, so screen readers can skip the drawing. */
static void begin_row(GString *page, const Axis *axis)
{
    markup(page, "<td class='plot'>");
    svg_begin(page, "row", NULL);
    for (const Tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
        draw_upright(page, "grid", axis, tick->value, 0);
}

static void end_row(GString *page)
{
    svg_end(page);
    markup(page, "</td>");
}

static void draw_interval(GString *page, const Axis *axis, const Estimate *estimate)
{
    const Spot low = {axis_share(axis, estimate->low_pct), 0.5};
    const Spot high = {axis_share(axis, estimate->high_pct), 0.5};
    svg_line(page, "interval", low, high);
    if (estimate->low_pct < axis->low)
        svg_text(page, "beyond", low, "‹");
    else
        draw_upright(page, "interval", axis, estimate->low_pct, 0.38);
    if (estimate->high_pct > axis->high)
        svg_text(page, "beyond", high, "›");
    else
        draw_upright(page, "interval", axis, estimate->high_pct, 0.38);
}

void chart_row_effect(GString *page, const Axis *axis, const Estimate *estimate, double margin_pct,
                      bool has_verdict)
{
    begin_row(page, axis);
    svg_box(page, "margin", axis_share(axis, -margin_pct), axis_share(axis, margin_pct), 1);
    draw_upright(page, "axis", axis, 0, 0);
    if (!isnan(estimate->low_pct) && !isnan(estimate->high_pct))
        draw_interval(page, axis, estimate);
    if (isfinite(estimate->effect_pct))
        markup(page, "<circle class='%s' cx='%.1f%%' cy='50%%' r='4.5'/>",
               has_verdict ? "effect" : "effect open",
               100 * axis_share(axis, estimate->effect_pct));
    end_row(page);
}

void chart_row_trials(GString *page, const Axis *axis, const GArray *values, double mean,
                      double reference, int style)
{
    begin_row(page, axis);
    draw_upright(page, "reference", axis, reference, 0);
    g_autoptr(GArray) dots = spots_new();
    const unsigned heights = MIN(values->len, DOT_HEIGHTS);
    for (unsigned index = 0; index < values->len; index++) {
        const unsigned height = index * heights / values->len;
        spots_add(dots, axis_share(axis, g_array_index(values, double, index)),
                  0.5 + 0.11 * ((heights - 1) / 2.0 - height));
    }
    svg_style(page, style);
    svg_dots(page, dots);
    svg_style_end(page);
    draw_upright(page, "mean", axis, mean, 0.16);
    end_row(page);
}

void chart_row_axis(GString *page, const Axis *axis)
{
    markup(page, "<td class='plot'>");
    svg_begin(page, "ticks", NULL);
    for (const Tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
        svg_text(page, "x", (Spot){axis_share(axis, tick->value), 1}, tick->label.text);
    end_row(page);
}
