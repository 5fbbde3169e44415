/* The comparisons: tables in which each row has a small chart. */
#include "html/html_parts.h"

#include <math.h>

#include "html/chart_row.h"
#include "html/html_markup.h"
#include "report/figures.h"
#include "report/finding.h"

/* An interval from two rounds can be so wide that it would flatten all the others. */
#define WIDEST_INTERVAL_PCT 100

static void add_verdict(GString *page, const Comparison *comparison)
{
    markup(page, "<td class='verdict'><span class='%s'>%s%s</span></td>",
           comparison->reason ? "withheld" : verdict_name(comparison->verdict),
           comparison->reason ? "withheld" : comparison_verdict(comparison),
           comparison->lost_to_correction ? "*" : "");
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

static void add_axis(GString *page, const Axis *axis, int columns_after)
{
    markup(page, "</tbody><tfoot><tr><td></td>");
    chart_row_axis(page, axis);
    markup(page, "<td colspan='%d'></td></tr></tfoot></table>\n", columns_after);
}

static void explain_stars(GString *page, const GPtrArray *family)
{
    FOR_EACH (const Comparison, comparison, family) {
        if (comparison->lost_to_correction) {
            markup_note(page,
                        "* Its interval excludes zero, but among %u comparisons chance alone does "
                        "that too often to call it a result.",
                        family->len);
            return;
        }
    }
}

/* Workloads that are judged by one metric share an axis. */
static Axis effects_axis(const Html *html, const MetricKind *metric)
{
    const Results *results = html->results;
    Extent extent = {-results->campaign->margin_pct, results->campaign->margin_pct};
    FOR_EACH (const Comparison, effect, html->shown->effects) {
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

static void add_effect(Html *html, const Axis *axis, const Comparison *effect)
{
    GString *page = html->page;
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
    chart_row_effect(page, axis, &effect->estimate, html->results->campaign->margin_pct,
                     effect->verdict != VERDICT_INCONCLUSIVE);
    add_estimate(page, effect);
    markup_figure(page, "n", format_integer(effect->estimate.log_ratios.n).text);
    markup_figure(page, "adj. p", format_p(effect->p_adjusted).text);
    add_verdict(page, effect);
    end_row(page, effect);
}

static void add_workload_effects(Html *html, const char *workload)
{
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    FOR_EACH (Comparison, effect, html->shown->effects)
        if (streq(effect->workload, workload))
            g_ptr_array_add(effects, effect);
    if (effects->len == 0)
        return;

    const MetricKind *metric = results_metric(html->results, workload);
    const Axis axis = effects_axis(html, metric);
    markup(html->page,
           "<table class='rows'><thead><tr><th>workload %s</th><th class='plot'>change in %s%s</th>"
           "<th>effect</th><th>95%% interval</th><th>n</th><th>adj. p</th>"
           "<th class='verdict'>verdict</th></tr></thead><tbody>\n",
           workload, metric->label, html_better(metric));
    FOR_EACH (const Comparison, effect, effects)
        add_effect(html, &axis, effect);
    add_axis(html->page, &axis, 5);
}

void html_effects(Html *html)
{
    const Results *results = html->results;
    const GPtrArray *headline = results_headline(results);
    if (headline->len == 0 || results->good_trials == 0)
        return;

    html_section(html, "effects", "Effects");
    FOR_EACH (const char, workload, results->workloads)
        add_workload_effects(html, workload);
    explain_stars(html->page, headline);
    markup_note(html->page,
                "Each effect is paired within n rounds%s. A hollow point has no verdict. "
                "Differences inside the shaded band of ±%g%% do not matter. Intervals are not "
                "adjusted for the number of comparisons; p is (Holm).",
                headline == results->factor_effects
                    ? ", and averaged over the other factors, scales and client counts"
                    : "",
                results->campaign->margin_pct);
    html_section_end(html);
}

static const Summary *summary_in(const ShownVariant *variant, const Cell *cell)
{
    return &g_array_index(variant->result->summaries, Summary, cell->place);
}

/* Where rounds are missing, each effect has a baseline mean of its own, from the rounds it pairs.
 */
static void add_mean(GString *page, const ShownVariant *variant, const Cell *cell, bool is_unpaired)
{
    const Comparison *comparison = variant_comparison(variant->result, cell);
    markup(page, "<td class='figure' data-label='mean'>%s",
           format_mean(cell->metric, variant_mean(variant->result, cell)).text);
    if (is_unpaired && comparison && isfinite(comparison->baseline_mean))
        markup(page, "<small class='aside'>against %s</small>",
               format_mean(cell->metric, comparison->baseline_mean).text);
    markup(page, "</td>");
}

static void add_variant(Html *html, const Axis *axis, const ShownVariant *variant, const Cell *cell,
                        bool is_unpaired)
{
    GString *page = html->page;
    const ShownVariant *baseline = html->shown->variants->pdata[0];
    const Summary *summary = summary_in(variant, cell);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    FOR_EACH_VALUE (const Point, point, summary->points)
        g_array_append_val(values, point->value);

    markup(page, "<tr>");
    html_variant_heading(html, variant, "row");
    chart_row_trials(page, axis, values, variant_mean(variant->result, cell),
                     variant_mean(baseline->result, cell), variant->style);
    add_mean(page, variant, cell, is_unpaired);
    markup_figure(page, "sd", format_percent(summary->spread_pct).text);
    const Comparison *comparison = variant_comparison(variant->result, cell);
    if (comparison) {
        add_estimate(page, comparison);
        add_verdict(page, comparison);
    } else {
        markup(page, "<td></td><td></td><td class='verdict'><small>baseline</small></td>");
    }
    end_row(page, comparison);
}

static void add_cell(Html *html, const Cell *cell)
{
    Extent extent = EXTENT_EMPTY;
    FOR_EACH (const ShownVariant, variant, html->shown->variants)
        FOR_EACH_VALUE (const Point, point, summary_in(variant, cell)->points)
            extent_add(&extent, point->value);
    const Axis axis = axis_linear(extent);

    g_autofree char *title = html_metric_title(cell->metric);
    const bool is_unpaired = cell_has_unpaired_baseline(html->results, cell);
    html_fold_cell(html, cell);
    markup(html->page,
           "<table class='rows'><thead><tr><th>variant</th><th class='plot'>%s</th><th>mean</th>"
           "<th>sd</th><th>effect</th><th>95%% interval</th><th class='verdict'>verdict</th>"
           "</tr></thead><tbody>\n",
           title);
    FOR_EACH (const ShownVariant, variant, html->shown->variants)
        add_variant(html, &axis, variant, cell, is_unpaired);
    add_axis(html->page, &axis, 5);
    html_fold_end(html);
}

void html_cells(Html *html)
{
    const Results *results = html->results;
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    html_section(html, "trials", "Every trial");
    markup_note(
        html->page,
        "A dot is a good trial. A bar is the geometric mean over the rounds that the effect "
        "pairs, and the dashed line is the mean of %s, the baseline. The axes need not "
        "start at zero.",
        results->baseline->name);
    FOR_EACH (const Cell, cell, html->shown->cells)
        add_cell(html, cell);
    explain_stars(html->page, results->comparisons);
    html_section_end(html);
}
