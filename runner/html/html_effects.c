/* The sections of comparisons: tables in which each row has a small chart, on a shared axis. */
#include "html/html_parts.h"

#include <math.h>

#include "html/chart_axis.h"
#include "html/markup.h"
#include "report/figures.h"
#include "report/finding.h"

/* An interval from two rounds can be so wide that it would flatten all the others. */
#define WIDEST_INTERVAL_PCT 100
/* Dots are spread over a few heights, so that close ones do not hide each other. */
#define DOT_HEIGHTS 5

static void draw_upright(GString *page, const char *class, const Axis *axis, double value,
                         double inset)
{
    const double x = axis_share(axis, value);
    if (isfinite(value))
        svg_line(page, class, (Coordinates){x, inset}, (Coordinates){x, 1 - inset});
}

/* Starts a table cell with a drawing. Screen readers skip it, since the row has the figures. */
static void begin_plot(GString *page, const Axis *axis)
{
    markup(page, "<td class='plot'>");
    svg_begin(page, "row", NULL);
    for (const Tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
        draw_upright(page, "grid", axis, tick->value, 0);
}

static void end_plot(GString *page)
{
    svg_end(page);
    markup(page, "</td>");
}

static void draw_interval(GString *page, const Axis *axis, const Estimate *estimate)
{
    const Coordinates low = {axis_share(axis, estimate->low_pct), 0.5};
    const Coordinates high = {axis_share(axis, estimate->high_pct), 0.5};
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

/* Draws an effect and its interval, over the band of differences that do not matter. */
static void plot_effect(GString *page, const Axis *axis, const Estimate *estimate,
                        double margin_pct, bool has_verdict)
{
    begin_plot(page, axis);
    svg_box(page, "margin", axis_share(axis, -margin_pct), axis_share(axis, margin_pct), 1);
    draw_upright(page, "axis", axis, 0, 0);
    if (!isnan(estimate->low_pct) && !isnan(estimate->high_pct))
        draw_interval(page, axis, estimate);
    if (isfinite(estimate->effect_pct))
        markup(page, "<circle class='%s' cx='%.1f%%' cy='50%%' r='4.5'/>",
               has_verdict ? "effect" : "effect open",
               100 * axis_share(axis, estimate->effect_pct));
    end_plot(page);
}

/* Draws a dot for each double in `values`. `reference` is a line that runs through all rows. */
static void plot_trials(GString *page, const Axis *axis, const GArray *values, double mean,
                        double reference, int style)
{
    begin_plot(page, axis);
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
    end_plot(page);
}

static void plot_axis(GString *page, const Axis *axis)
{
    markup(page, "<td class='plot'>");
    svg_begin(page, "ticks", NULL);
    for (const Tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
        svg_text(page, "x", (Coordinates){axis_share(axis, tick->value), 1}, tick->label.text);
    end_plot(page);
}

/* A phone shows no column headings, so there `label` stands before the figure. */
static void add_figure(GString *page, const char *label, const char *figure)
{
    markup(page, "<td class='figure' data-label='%s'>%s</td>", label, figure);
}

static void add_verdict(GString *page, const Comparison *comparison)
{
    markup(page, "<td class='verdict'><span class='%s'>%s</span></td>",
           comparison->reason ? "withheld" : verdict_name(comparison->verdict),
           verdict_label(comparison).text);
}

/* A withheld verdict's reason has a row of its own below. `comparison` may be NULL. */
static void end_row(GString *page, const Comparison *comparison)
{
    markup(page, "</tr>\n");
    if (comparison && comparison->reason)
        markup(page, "<tr class='reason'><td colspan='7'>No verdict: %s.</td></tr>\n",
               comparison->reason);
}

/* An effect without a verdict may be noise, and must not catch the eye. */
static void add_estimate(GString *page, const Comparison *comparison)
{
    const Estimate *estimate = &comparison->estimate;
    markup(page, "<td class='figure%s'>%s</td>",
           comparison->verdict == VERDICT_INCONCLUSIVE ? "" : " strong",
           format_effect(estimate->effect_pct).text);
    markup(page, "<td class='figure wide' data-label='95%%:'>%s</td>",
           format_interval(estimate->low_pct, estimate->high_pct).text);
}

static void add_axis(GString *page, const Axis *axis)
{
    markup(page, "</tbody><tfoot><tr><td></td>");
    plot_axis(page, axis);
    markup(page, "<td colspan='5'></td></tr></tfoot></table>\n");
}

/* Workloads that are judged by one metric share an axis. */
static Axis effects_axis(const Results *results, const GPtrArray *shown, const MetricKind *metric)
{
    Extent extent = {-results->overview.margin_pct, results->overview.margin_pct};
    FOR_EACH (const Comparison, effect, shown) {
        if (effect->metric != metric)
            continue;
        const Estimate *estimate = &effect->estimate;
        extent_add(&extent, estimate->effect_pct);
        extent_add(&extent, estimate->low_pct);
        if (!isnan(estimate->high_pct))
            extent_add(&extent,
                       MIN(estimate->high_pct, MAX(WIDEST_INTERVAL_PCT, 2 * estimate->effect_pct)));
    }
    return axis_percent(extent);
}

static void add_effect(Document *document, const Axis *axis, const Comparison *effect)
{
    GString *page = document->page;
    g_autofree char *topic = effect->cell ? cell_name(effect->cell) : g_strdup(effect->factor);
    markup(page, "<tr><th scope='row'><small>%s</small> %s <small>vs</small> %s", topic,
           effect->subject, effect->baseline);
    if (effect->rounds_left_out > 0)
        markup(page, "<small class='aside'>%s left out</small>",
               format_count(effect->rounds_left_out, "round").text);
    if (effect->pairs_left_out > 0)
        markup(page, "<small class='aside'>%s left out</small>",
               format_count(effect->pairs_left_out, "pair").text);
    markup(page, "</th>");
    plot_effect(page, axis, &effect->estimate, effect->margin_pct,
                effect->verdict != VERDICT_INCONCLUSIVE);
    add_estimate(page, effect);
    add_figure(page, "n", format_integer(effect->estimate.log_ratios.n).text);
    add_figure(page, "adj. p", format_p(effect->p_adjusted).text);
    add_verdict(page, effect);
    end_row(page, effect);
}

static void add_workload_effects(Document *document, const GPtrArray *shown, const char *workload)
{
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    FOR_EACH (Comparison, effect, shown)
        if (streq(effect->workload, workload))
            g_ptr_array_add(effects, effect);
    if (effects->len == 0)
        return;

    const MetricKind *metric = results_metric(document->results, workload);
    const Axis axis = effects_axis(document->results, shown, metric);
    markup(document->page,
           "<table class='rows'><thead><tr><th>workload %s</th><th class='plot'>change in %s%s</th>"
           "<th>effect</th><th>95%% interval</th><th>n</th><th>adj. p</th>"
           "<th class='verdict'>verdict</th></tr></thead><tbody>\n",
           workload, metric->label, html_better(metric));
    FOR_EACH (const Comparison, effect, effects)
        add_effect(document, &axis, effect);
    add_axis(document->page, &axis);
}

void html_effects(Document *document, const GPtrArray *shown)
{
    const Results *results = document->results;
    const GPtrArray *headline = results_headline(results);
    if (headline->len == 0 || results->good_trials == 0)
        return;

    document->style->section(document, "effects", "Effects");
    FOR_EACH (const char, workload, results->workloads)
        add_workload_effects(document, shown, workload);
    document_star_note(document, headline);
    document_effects_note(document);
    document_paragraph(
        document,
        "A hollow point has no verdict. Differences inside the shaded band do not matter.");
}

/* Where rounds are missing, each effect has its own baseline mean, from the rounds it pairs. */
static void add_mean(GString *page, const VariantResult *variant, const Cell *cell)
{
    const Comparison *comparison = variant_comparison(variant, cell);
    markup(page, "<td class='figure' data-label='mean'>%s",
           format_mean(cell->metric, variant_mean(variant, cell)).text);
    if (cell->has_unpaired_baseline && comparison && isfinite(comparison->baseline_mean))
        markup(page, "<small class='aside'>against %s</small>",
               format_mean(cell->metric, comparison->baseline_mean).text);
    markup(page, "</td>");
}

static void add_variant(Document *document, const Axis *axis, const VariantResult *variant,
                        const Cell *cell)
{
    GString *page = document->page;
    const VariantResult *baseline = document->variants->pdata[0];
    const Summary *summary = variant_summary(variant, cell, cell->metric);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    FOR_EACH (const TrialResult, trial, variant->good_trials) {
        const double value = trial_figure(trial, cell, cell->metric);
        if (isfinite(value))
            g_array_append_val(values, value);
    }

    markup(page, "<tr>");
    html_variant_heading(document, variant, "row");
    plot_trials(page, axis, values, variant_mean(variant, cell), variant_mean(baseline, cell),
                html_variant_style(document, variant));
    add_mean(page, variant, cell);
    add_figure(page, "sd", format_percent(summary->spread_pct).text);
    const Comparison *comparison = variant_comparison(variant, cell);
    if (comparison) {
        add_estimate(page, comparison);
        add_verdict(page, comparison);
    } else {
        markup(page, "<td></td><td></td><td class='verdict'><small>baseline</small></td>");
    }
    end_row(page, comparison);
}

static void add_cell(Document *document, const Cell *cell)
{
    Extent extent = EXTENT_EMPTY;
    FOR_EACH (const VariantResult, variant, document->variants)
        FOR_EACH (const TrialResult, trial, variant->good_trials)
            extent_add(&extent, trial_figure(trial, cell, cell->metric));
    const Axis axis = axis_linear(extent);

    g_autofree char *title = html_metric_title(cell->metric);
    g_autofree char *name = cell_name(cell);
    document->style->part(document, name);
    markup(document->page,
           "<table class='rows'><thead><tr><th>variant</th><th class='plot'>%s</th><th>mean</th>"
           "<th>sd</th><th>effect</th><th>95%% interval</th><th class='verdict'>verdict</th>"
           "</tr></thead><tbody>\n",
           title);
    FOR_EACH (const VariantResult, variant, document->variants)
        add_variant(document, &axis, variant, cell);
    add_axis(document->page, &axis);
    document_end_part(document);
}

void html_trials(Document *document)
{
    const Results *results = document->results;
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    document->style->section(document, "trials", "Every trial");
    document_paragraph(document,
                       "A dot is a good trial. A bar is the geometric mean over the rounds in "
                       "which the baseline has a good trial too, "
                       "and the dashed line is the mean of %s, the baseline. \"sd\" is the "
                       "standard deviation between trials. The axes need not "
                       "start at zero.",
                       results->baseline->name);
    FOR_EACH (const Cell, cell, document->cells)
        add_cell(document, cell);
    document_star_note(document, results->comparisons);
}
