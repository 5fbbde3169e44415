/* The sections that hold the figures: factor effects, each variant's results, and other metrics. */
#include "report/document.h"

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

/* A smaller spread would read as 0.0%. */
#define LEAST_SPREAD_PCT 0.05

void document_star_note(Document *document, const GPtrArray *comparisons)
{
    g_autofree char *note = star_note(comparisons);
    if (note)
        document_paragraph(document, "%s", note);
}

void document_effects_note(Document *document)
{
    const Results *results = document->results;
    document_paragraph(
        document,
        "An effect is the change in %s over n rounds%s. \"adj. p\" is the p-value, adjusted for "
        "the "
        "number of comparisons by Holm's method; the intervals are not adjusted. The verdict "
        "\"equivalent\" means that the effect is within %g%%%s.",
        judged_label(results),
        results->factor_effects->len == 0 ? ""
        : results_have_kind(results, WORKLOAD_PGBENCH)
            ? ", averaged over the other factors, scales and client counts"
            : ", averaged over the other factors and scales",
        results->campaign->margin_pct,
        results->overview.margin_pct > results->campaign->margin_pct
            ? ", or between builds within what code layout can cause"
            : "");
}

static GPtrArray *shown_variants(const Document *document, const Cell *cell)
{
    return document->variants ? g_ptr_array_ref(document->variants)
                              : notable_variants(document->results, cell);
}

static void add_reason(GPtrArray *notes, const char *name, const Comparison *comparison)
{
    if (comparison->reason)
        strings_add(notes, "%s has no verdict, since %s.", name, comparison->reason);
}

static void add_omitted(GPtrArray *notes, unsigned shown, unsigned all)
{
    if (shown < all)
        strings_add(notes, "These are the %u most notable rows of %u. --format json has them all.",
                    shown, all);
}

static char *effect_name(const Comparison *effect)
{
    return g_strdup_printf("%s: %s vs %s", effect->factor, effect->subject, effect->baseline);
}

static void add_left_out(GPtrArray *notes, const Comparison *effect)
{
    g_autofree char *name = effect_name(effect);
    if (effect->rounds_left_out > 0)
        strings_add(notes, "%s leaves out %s in which one of the two had no good trial.", name,
                    format_count(effect->rounds_left_out, "round").text);
    if (effect->pairs_left_out > 0)
        strings_add(notes, "%s leaves out %s of trials from the rounds that it uses.", name,
                    format_count(effect->pairs_left_out, "incomplete pair").text);
}

static void add_workload_effects(Document *document, const char *workload)
{
    const Results *results = document->results;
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
                       format_p(effect->p_adjusted).text, verdict_label(effect).text,
                       format_positive(effect->rounds_to_add).text, NULL);
        add_reason(notes, name, effect);
        add_left_out(notes, effect);
    }
    document->style->table(document->page, table);
    document_list(document, notes);
}

void document_factor_effects(Document *document)
{
    const Results *results = document->results;
    if (results->factor_effects->len == 0 || !results->has_metric)
        return;
    document->style->section(document, "effects", "Factor effects");
    FOR_EACH (const char, workload, results->workloads) {
        if (workload != results->workloads->pdata[0])
            page_gap(document->page);
        add_workload_effects(document, workload);
    }
    document_star_note(document, results->factor_effects);
    document_effects_note(document);
    document_paragraph(
        document,
        "\"needs\" is roughly how many more rounds `labrun extend` would need for a verdict.");
}

static void add_variant(TextTable *table, const VariantResult *variant, const Cell *cell)
{
    const Summary *summary = variant_summary(variant, cell, cell->metric);
    const Comparison *comparison = variant_comparison(variant, cell);
    g_autoptr(GPtrArray) row = list_new(g_free);
    strings_add_all(row, variant->record->name,
                    format_mean(cell->metric, variant_mean(variant, cell)).text, NULL);
    if (cell->has_unpaired_baseline)
        strings_add(row, "%s",
                    comparison ? format_mean(cell->metric, comparison->baseline_mean).text : "");
    strings_add(row, "%s", format_percent(summary->spread_pct).text);
    if (comparison) {
        const Estimate *estimate = &comparison->estimate;
        strings_add_all(row, format_integer(estimate->log_ratios.n).text,
                        format_effect(estimate->effect_pct).text,
                        format_interval(estimate->low_pct, estimate->high_pct).text,
                        verdict_label(comparison).text, NULL);
    } else {
        strings_add_all(row, format_integer(summary->n).text, "", "", "(baseline)", NULL);
    }
    text_table_add(table, row);
}

static void add_cell(Document *document, const Cell *cell)
{
    const Results *results = document->results;
    g_autoptr(TextTable) table =
        text_table_new(cell->has_unpaired_baseline ? "lrrrrrrl" : "lrrrrrl");
    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "variant");
    strings_add(header, "mean %s", cell->metric->unit);
    if (cell->has_unpaired_baseline)
        strings_add(header, "against");
    strings_add_all(header, "sd", "n", "effect", "95% interval", "verdict", NULL);
    text_table_add(table, header);

    g_autoptr(GPtrArray) shown = shown_variants(document, cell);
    g_autoptr(GPtrArray) notes = list_new(g_free);
    add_omitted(notes, shown->len, results->variants->len);
    FOR_EACH (const VariantResult, variant, shown) {
        add_variant(table, variant, cell);
        if (variant->record != results->baseline)
            add_reason(notes, variant->record->name, variant_comparison(variant, cell));
    }
    g_autofree char *name = cell_name(cell);
    g_autofree char *title = cell->metric->is_throughput
                                 ? g_strdup(name)
                                 : g_strdup_printf("%s, by %s", name, cell->metric->label);
    document->style->part(document, title);
    document->style->table(document->page, table);
    document_list(document, notes);
    document_end_part(document);
}

void document_cells(Document *document)
{
    const Results *results = document->results;
    if (!results->has_metric)
        return;
    g_autofree char *title =
        g_strconcat("Each variant's results, against ", results->baseline->name, NULL);
    document->style->section(document, "variants", title);
    bool shows_baseline = false;
    FOR_EACH (const Cell, cell, document->cells) {
        add_cell(document, cell);
        shows_baseline |= cell->has_unpaired_baseline;
    }
    document_star_note(document, results->comparisons);
    document_paragraph(
        document,
        "A mean is the geometric mean over the n rounds in which both the variant and the "
        "baseline have a good trial, and the effect is the ratio of their means. "
        "\"sd\" is the standard deviation between trials.%s",
        shows_baseline ? " \"against\" is the baseline's mean in those rounds." : "");
}

static bool is_shown(const Document *document, const MetricKind *kind, bool writes)
{
    return document->style->brief ? kind->brief || (writes && kind->of_writes) : kind->explains;
}

static bool cell_has_metric(const Results *results, const Cell *cell, const MetricKind *kind)
{
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant_summary(variant, cell, kind)->n > 0)
            return true;
    return false;
}

static bool is_available(const Results *results, const MetricKind *kind)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (cell_has_metric(results, cell, kind))
            return true;
    return false;
}

static bool has_row(const Document *document, const Cell *cell, const MetricKind *kind)
{
    /* The metrics of one kind of workload are not missed in the table of another. */
    if ((kind->is_optional || cell->kind != WORKLOAD_PGBENCH) &&
        !cell_has_metric(document->results, cell, kind))
        return false;
    /* Under a rate, the throughput shows whether it was held. A query has no WAL per transaction.
     */
    return is_shown(document, kind, cell->writes) ||
           (cell->rate > 0 && streq(kind->name, METRIC_TPS)) ||
           (cell->kind == WORKLOAD_QUERY && streq(kind->name, METRIC_WAL));
}

static char *metric_label(const MetricKind *kind)
{
    GString *label = g_string_new(kind->label);
    g_string_replace(label, " per transaction", "/tx", 1);
    if (*kind->unit)
        g_string_append_printf(label, ", %s", kind->unit);
    return g_string_free(label, false);
}

static void add_metric(const Document *document, TextTable *table, const GPtrArray *variants,
                       const Cell *cell, const MetricKind *kind)
{
    g_autoptr(GPtrArray) row = list_new(g_free);
    g_ptr_array_add(row, metric_label(kind));
    FOR_EACH (const VariantResult, variant, variants) {
        const Summary *summary = variant_summary(variant, cell, kind);
        const bool shows_spread =
            !document->style->brief && summary->spread_pct >= LEAST_SPREAD_PCT;
        const ShortText spread = format_percent(summary->spread_pct);
        strings_add(row, "%s%s%s%s", summary->is_partial ? "~" : "",
                    format_metric(kind, summary->mean).text, shows_spread ? " ±" : "",
                    shows_spread ? spread.text : "");
    }
    text_table_add(table, row);
}

static void add_metrics_of_cell(Document *document, const Cell *cell, const GPtrArray *available)
{
    g_autoptr(GPtrArray) variants = shown_variants(document, cell);
    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "mean of the trials");
    FOR_EACH (const VariantResult, variant, variants)
        strings_add(header, "%s", variant->record->name);
    g_autoptr(TextTable) table = text_table_of_figures(header);
    FOR_EACH (const MetricKind, kind, available)
        if (has_row(document, cell, kind))
            add_metric(document, table, variants, cell, kind);
    if (table->rows->len == 1)
        return;

    g_autofree char *name = cell_name(cell);
    g_autofree char *title = g_strconcat(
        name,
        variants->len < document->results->variants->len ? ", for the most notable variants" : "",
        NULL);
    document->style->part(document, title);
    document->style->wide_table(document->page, table);
    document_end_part(document);
}

void document_metrics(Document *document)
{
    const Results *results = document->results;
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    const bool has_pgbench = results_have_kind(results, WORKLOAD_PGBENCH);
    bool writes = false;
    FOR_EACH (const Cell, cell, results->cells)
        writes |= cell->writes;
    g_autoptr(GPtrArray) available = g_ptr_array_new();
    g_autoptr(GPtrArray) missing = list_new(g_free);
    FOR_EACH (const MetricKind, kind, results->metrics) {
        if (is_available(results, kind))
            g_ptr_array_add(available, (MetricKind *)kind);
        else if (has_pgbench && is_shown(document, kind, writes) && !kind->is_optional)
            strings_add(missing, "%s", kind->label);
    }

    document->style->section(document, "why", "Other metrics");
    FOR_EACH (const Cell, cell, document->cells)
        add_metrics_of_cell(document, cell, available);
    g_autofree char *list = strings_join(missing, ", ");
    if (missing->len > 0)
        document_paragraph(document, "Not available: %s.%s", list,
                           results->slicing.rounds > 0
                               ? " Variants that take turns on one kernel have no figures that "
                                 "cover the whole machine."
                               : "");
    const bool brief = document->style->brief;
    document_paragraph(document,
                       "These metrics may explain an effect. They are arithmetic means%s, not "
                       "verdicts%s. A ~ marks a figure that some trials lack, and a dash marks one "
                       "that all lack. For a verdict on a metric, run labrun report with, say, "
                       "--metric %s.%s",
                       brief ? "" : " ± the standard deviation between trials",
                       has_pgbench || is_available(results, metric_kind(METRIC_TRANSACTIONS))
                           ? ", and /tx means per transaction"
                           : "",
                       has_pgbench                                    ? METRIC_LATENCY_P99
                       : results_have_kind(results, WORKLOAD_QUERY)   ? METRIC_BUFFERS_READ
                       : results_have_kind(results, WORKLOAD_COMMAND) ? METRIC_BUFFER_HITS
                                                                      : METRIC_ROUNDING,
                       brief ? " The other formats have more metrics." : "");
}
