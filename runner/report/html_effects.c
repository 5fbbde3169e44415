/* The comparisons: tables in which each row has a small chart. */
#include "report/html_parts.h"

#include <math.h>

#include "report/chart_row.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/html_markup.h"

/* An interval from two rounds can be so wide that it would flatten all the others. */
#define WIDEST_INTERVAL_PCT 100

static void add_verdict(Html *html, const Comparison *comparison)
{
    markup(html->page, "<td class='verdict'><span class='%s'>%s%s</span></td>",
           verdict_name(comparison->verdict), verdict_word(html->results, comparison->verdict),
           comparison->lost_to_correction ? "*" : "");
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

static Axis effects_axis(const Results *results)
{
    Extent extent = {-results->campaign->margin_pct, results->campaign->margin_pct};
    FOR_EACH (const Comparison, effect, results_headline(results)) {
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
    add_verdict(html, effect);
    markup(page, "</tr>\n");
}

void html_effects(Html *html)
{
    const Results *results = html->results;
    const GPtrArray *headline = results_headline(results);
    if (headline->len == 0 || results->good_trials == 0)
        return;

    html_section(html, "effects", "Effects");
    const Axis axis = effects_axis(results);
    FOR_EACH (const char, workload, results->workloads) {
        markup(
            html->page,
            "<table class='rows'><thead><tr><th>workload %s</th><th class='plot'>change in %s</th>"
            "<th>effect</th><th>95%% interval</th><th>n</th><th>adj. p</th>"
            "<th class='verdict'>verdict</th></tr></thead><tbody>\n",
            workload, results->metric->label);
        FOR_EACH (const Comparison, effect, headline)
            if (streq(effect->workload, workload))
                add_effect(html, &axis, effect);
        add_axis(html->page, &axis, 5);
    }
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

static const Summary *summary_in(const ShownVariant *variant, unsigned cell_index)
{
    return &g_array_index(variant->result->summaries, Summary, cell_index);
}

static void add_comparison(Html *html, const ShownVariant *variant, const Cell *cell)
{
    FOR_EACH (const Comparison, comparison, html->results->comparisons) {
        if (comparison->cell == cell && streq(comparison->subject, variant->name)) {
            add_estimate(html->page, comparison);
            add_verdict(html, comparison);
            return;
        }
    }
    markup(html->page, "<td></td><td></td><td class='verdict'><small>baseline</small></td>");
}

static void add_variant(Html *html, const Axis *axis, const ShownVariant *variant,
                        unsigned cell_index)
{
    const Summary *summary = summary_in(variant, cell_index);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    FOR_EACH_VALUE (const Point, point, summary->points)
        g_array_append_val(values, point->value);

    markup(html->page, "<tr>");
    html_variant_heading(html, variant, "row");
    chart_row_trials(html->page, axis, values, summary->mean,
                     summary_in(html->variants->pdata[0], cell_index)->mean, variant->style);
    markup_figure(html->page, "mean", format_metric(html->results->metric, summary->mean).text);
    markup_figure(html->page, "sd", format_percent(summary->spread_pct).text);
    add_comparison(html, variant, summary->cell);
    markup(html->page, "</tr>\n");
}

static void add_cell(Html *html, unsigned cell_index)
{
    Extent extent = EXTENT_EMPTY;
    FOR_EACH (const ShownVariant, variant, html->variants)
        FOR_EACH_VALUE (const Point, point, summary_in(variant, cell_index)->points)
            extent_add(&extent, point->value);
    const Axis axis = axis_linear(extent);

    const MetricKind *metric = html->results->metric;
    html_fold_cell(html, html->results->cells->pdata[cell_index]);
    markup(
        html->page,
        "<table class='rows'><thead><tr><th>variant</th><th class='plot'>%s%s%s</th><th>mean</th>"
        "<th>sd</th><th>effect</th><th>95%% interval</th><th class='verdict'>verdict</th>"
        "</tr></thead><tbody>\n",
        metric->label, *metric->unit ? ", " : "", metric->unit);
    FOR_EACH (const ShownVariant, variant, html->variants)
        add_variant(html, &axis, variant, cell_index);
    add_axis(html->page, &axis, 5);
    html_fold_end(html);
}

void html_cells(Html *html)
{
    const Results *results = html->results;
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    html_section(html, "trials", "Every trial");
    markup_note(html->page,
                "A dot is a good trial and a bar is their mean. The dashed line is the mean of %s, "
                "the baseline. The axes need not start at zero.",
                results->baseline->name);
    for (unsigned index = 0; index < results->cells->len; index++)
        add_cell(html, index);
    explain_stars(html->page, results->comparisons);
    html_section_end(html);
}
