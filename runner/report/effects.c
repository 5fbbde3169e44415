/* The tables of effects: the headline, and the cells. */
#include "report/document.h"

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"

static ShortText verdict_text(const Results *results, const Comparison *comparison)
{
    ShortText verdict;
    g_snprintf(verdict.text, sizeof verdict.text, "%s%s",
               verdict_word(results, comparison->verdict),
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
    g_autofree char *title = g_strconcat("workload ", workload, NULL);
    g_autoptr(TextTable) table = text_table_new("lrrrrlr");
    text_table_row(table, title, "n", "effect", "95% interval", "adj. p", "verdict", "needs", NULL);
    FOR_EACH (const Comparison, effect, results->factor_effects) {
        if (!streq(effect->workload, workload))
            continue;
        const Estimate *estimate = &effect->estimate;
        g_autofree char *name = effect_name(effect);
        text_table_row(table, name, format_integer(estimate->log_ratios.n).text,
                       format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text,
                       format_p(effect->p_adjusted).text, verdict_text(results, effect).text,
                       format_positive(effect->rounds_needed).text, NULL);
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
        results->metric->label, results->campaign->margin_pct);
}

static const Comparison *find_comparison(const Results *results, const VariantResult *variant,
                                         const Cell *cell)
{
    FOR_EACH (const Comparison, comparison, results->comparisons)
        if (comparison->cell == cell && streq(comparison->subject, variant->record->name))
            return comparison;
    return NULL;
}

static void add_cell(Document *document, const Results *results, unsigned index)
{
    const Cell *cell = results->cells->pdata[index];
    g_autoptr(TextTable) table = text_table_new("lrrrrrl");
    g_autofree char *mean = g_strconcat("mean ", results->metric->unit, NULL);
    text_table_row(table, "variant", mean, "sd", "n", "effect", "95% interval", "verdict", NULL);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const Summary *summary = &g_array_index(variant->summaries, Summary, index);
        const ShortText figure = format_metric(results->metric, summary->mean);
        const ShortText spread = format_percent(summary->spread_pct);
        const Comparison *comparison = find_comparison(results, variant, cell);
        if (!comparison) {
            text_table_row(table, variant->record->name, figure.text, spread.text,
                           format_integer(summary->n).text, "", "", "(baseline)", NULL);
            continue;
        }
        const Estimate *estimate = &comparison->estimate;
        text_table_row(table, variant->record->name, figure.text, spread.text,
                       format_integer(estimate->log_ratios.n).text,
                       format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text,
                       verdict_text(results, comparison).text, NULL);
    }
    g_autofree char *name = cell_name(cell);
    document_paragraph(document, "%s:", name);
    document->style->table(document->page, table);
}

static bool has_unpaired_trials(const Results *results)
{
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH_VALUE (const Summary, summary, variant->summaries)
            FOR_EACH (const Comparison, comparison, results->comparisons)
                if (comparison->cell == summary->cell && !comparison->has_zero &&
                    (variant->record == results->baseline ||
                     streq(comparison->subject, variant->record->name)) &&
                    comparison->estimate.log_ratios.n < summary->n)
                    return true;
    return false;
}

void document_cells(Document *document, const Results *results)
{
    if (!results->has_metric)
        return;
    g_autofree char *title = g_strconcat("Cell by cell, against ", results->baseline->name, NULL);
    document->style->heading(document->page, title);
    for (unsigned index = 0; index < results->cells->len; index++)
        add_cell(document, results, index);
    explain_stars(document, results->comparisons);
    if (has_unpaired_trials(results))
        document_paragraph(
            document, "Means and sd are over all good trials, but an effect is over the n rounds "
                      "that have both sides. So it can differ from the ratio of the means.");
}
