/* The tables of effects: the headline, and the cells. */
#include "report/document.h"

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

static ShortText verdict_text(const Comparison *comparison)
{
    ShortText verdict;
    g_snprintf(verdict.text, sizeof verdict.text, "%s%s",
               comparison->reason ? "withheld" : comparison_verdict(comparison),
               comparison->lost_to_correction ? "*" : "");
    return verdict;
}

static void explain_stars(Document *document, const GPtrArray *family)
{
    FOR_EACH (const Comparison, comparison, family) {
        if (comparison->lost_to_correction) {
            document_paragraph(document,
                               "* Its interval excludes zero, but among %u comparisons chance "
                               "alone does that too often to call it a result.",
                               family->len);
            return;
        }
    }
}

static void add_reason(GPtrArray *notes, const char *name, const Comparison *comparison)
{
    if (comparison->reason)
        strings_add(notes, "%s has no verdict, since %s.", name, comparison->reason);
}

static void add_omitted(GPtrArray *notes, unsigned shown, unsigned all)
{
    if (shown < all)
        strings_add(notes, "These are the %u most notable rows of %u. JSON has all.", shown, all);
}

static char *effect_name(const Comparison *effect)
{
    return g_strdup_printf("%s: %s vs %s", effect->factor, effect->subject, effect->baseline);
}

static void add_left_out(GPtrArray *notes, const Comparison *effect)
{
    g_autofree char *name = effect_name(effect);
    if (effect->rounds_left_out > 0)
        strings_add(notes, "%s has %s left out, for lack of either side.", name,
                    format_count(effect->rounds_left_out, "round").text);
    if (effect->pairs_left_out > 0)
        strings_add(notes, "%s has %s left out of the rounds that count.", name,
                    format_count(effect->pairs_left_out, "incomplete pair").text);
}

static void add_workload_effects(Document *document, const Results *results, const char *workload)
{
    g_autoptr(GPtrArray) notes = list_new(g_free);
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    FOR_EACH (Comparison, effect, results->factor_effects)
        if (streq(effect->workload, workload))
            g_ptr_array_add(effects, effect);
    g_autoptr(GPtrArray) shown = most_notable(effects, MOST_TABLE_ROWS);
    add_omitted(notes, shown->len, effects->len);

    g_autofree char *title = g_strconcat("workload ", workload, results->metric ? NULL : ", ",
                                         results_metric(results, workload)->name, NULL);
    g_autoptr(TextTable) table = text_table_new("lrrrrlr");
    text_table_row(table, title, "n", "effect", "95% interval", "adj. p", "verdict", "needs", NULL);
    FOR_EACH (const Comparison, effect, shown) {
        const Estimate *estimate = &effect->estimate;
        g_autofree char *name = effect_name(effect);
        text_table_row(table, name, format_integer(estimate->log_ratios.n).text,
                       format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text,
                       format_p(effect->p_adjusted).text, verdict_text(effect).text,
                       format_positive(effect->rounds_needed).text, NULL);
        add_reason(notes, name, effect);
        add_left_out(notes, effect);
    }
    document->style->table(document->page, table);
    document_list(document, NULL, notes);
}

void document_factor_effects(Document *document, const Results *results)
{
    if (results->factor_effects->len == 0 || !results->has_metric)
        return;
    document->style->heading(document->page, "Factor effects");
    FOR_EACH (const char, workload, results->workloads) {
        if (workload != results->workloads->pdata[0])
            page_gap(document->page);
        add_workload_effects(document, results, workload);
    }
    explain_stars(document, results->factor_effects);
    document_paragraph(
        document,
        "An effect is the change in %s over n rounds, averaged over the other factors, "
        "scales and client counts. Intervals are not adjusted for the number of "
        "comparisons; p is (Holm). Equivalent means within %g%%. \"needs\" is roughly "
        "the rounds in which a new campaign would reach a verdict.",
        judged_label(results), results->campaign->margin_pct);
}

static void add_variant(TextTable *table, const VariantResult *variant, const Cell *cell,
                        bool shows_baseline)
{
    const Summary *summary = &g_array_index(variant->summaries, Summary, cell->place);
    const Comparison *comparison = variant_comparison(variant, cell);
    g_autoptr(GPtrArray) row = list_new(g_free);
    strings_add_all(row, variant->record->name,
                    format_mean(cell->metric, variant_mean(variant, cell)).text, NULL);
    if (shows_baseline)
        strings_add(row, "%s",
                    comparison ? format_mean(cell->metric, comparison->baseline_mean).text : "");
    strings_add(row, "%s", format_percent(summary->spread_pct).text);
    if (comparison) {
        const Estimate *estimate = &comparison->estimate;
        strings_add_all(row, format_integer(estimate->log_ratios.n).text,
                        format_effect(estimate->effect_pct).text,
                        format_interval(estimate->low_pct, estimate->high_pct).text,
                        verdict_text(comparison).text, NULL);
    } else {
        strings_add_all(row, format_integer(summary->n).text, "", "", "(baseline)", NULL);
    }
    text_table_add(table, row);
}

static void add_cell(Document *document, const Results *results, const Cell *cell)
{
    const bool shows_baseline = cell_has_unpaired_baseline(results, cell);
    g_autoptr(TextTable) table = text_table_new(shows_baseline ? "lrrrrrrl" : "lrrrrrl");
    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "variant");
    strings_add(header, "mean %s", cell->metric->unit);
    if (shows_baseline)
        strings_add(header, "against");
    strings_add_all(header, "sd", "n", "effect", "95% interval", "verdict", NULL);
    text_table_add(table, header);

    g_autoptr(GPtrArray) shown = notable_variants(results, cell);
    g_autoptr(GPtrArray) notes = list_new(g_free);
    add_omitted(notes, shown->len, results->variants->len);
    FOR_EACH (const VariantResult, variant, shown) {
        add_variant(table, variant, cell, shows_baseline);
        if (variant->record != results->baseline)
            add_reason(notes, variant->record->name, variant_comparison(variant, cell));
    }
    g_autofree char *name = cell_name(cell);
    if (streq(cell->metric->name, METRIC_TPS))
        document_paragraph(document, "%s:", name);
    else
        document_paragraph(document, "%s, by %s:", name, cell->metric->label);
    document->style->table(document->page, table);
    document_list(document, NULL, notes);
}

void document_cells(Document *document, const Results *results)
{
    if (!results->has_metric)
        return;
    g_autofree char *title = g_strconcat("Cell by cell, against ", results->baseline->name, NULL);
    document->style->heading(document->page, title);
    bool shows_baseline = false;
    FOR_EACH (const Cell, cell, results->cells) {
        add_cell(document, results, cell);
        shows_baseline |= cell_has_unpaired_baseline(results, cell);
    }
    explain_stars(document, results->comparisons);
    document_paragraph(document,
                       "Means are geometric and over the n rounds that have both sides, so an "
                       "effect is their ratio.%s",
                       shows_baseline ? " \"against\" is the baseline's mean in those rounds."
                                      : "");
}
