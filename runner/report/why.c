/* The metrics of every variant, side by side: where to look for the reason behind an effect. */
#include "report/document.h"

#include "base/text.h"
#include "report/figures.h"
#include "report/selection.h"

/* The others only feed warnings, or restate one of these. */
static bool explains(const MetricKind *kind)
{
    return kind->comparable || streq(kind->name, METRIC_HUGE_PAGES) ||
           streq(kind->name, METRIC_CHECKPOINTS);
}

static bool is_shown(const Document *document, const MetricKind *kind)
{
    static const char *const brief[] = {METRIC_LATENCY_P99,
                                        METRIC_CPU_PER_TX,
                                        METRIC_FAULTS_PER_TX,
                                        METRIC_TLB_MISSES_PER_TX,
                                        METRIC_PAGE_TABLES,
                                        METRIC_BUFFER_HITS,
                                        NULL};
    return document->style->brief ? g_strv_contains(brief, kind->name) : explains(kind);
}

static char *row_label(const MetricKind *kind)
{
    GString *label = g_string_new(kind->label);
    g_string_replace(label, " per transaction", "/tx", 1);
    if (*kind->unit)
        g_string_append_printf(label, ", %s", kind->unit);
    return g_string_free(label, false);
}

/* Adds nothing, and is false, if no variant has the metric. */
static bool add_row(TextTable *table, const Results *results, const GPtrArray *variants,
                    const Cell *cell, const MetricKind *kind)
{
    g_autoptr(GPtrArray) row = list_new(g_free);
    g_ptr_array_add(row, row_label(kind));
    bool available = false;
    FOR_EACH (const VariantResult, variant, variants) {
        g_auto(Summary) summary = results_summarize(results, variant->record, cell, kind->name);
        g_auto(Summary) all = results_summarize(results, variant->record, cell, METRIC_TPS);
        const bool partial = summary.n > 0 && summary.n < all.n;
        strings_add(row, "%s%s", partial ? "~" : "", format_metric(kind, summary.mean).text);
        available = available || summary.n > 0;
    }
    if (available)
        text_table_add(table, row);
    return available;
}

static void add_cell(Document *document, const Results *results, const Cell *cell)
{
    g_autoptr(GPtrArray) variants = notable_variants(results, cell);
    g_autofree char *alignments = g_strnfill(variants->len + 1, 'r');
    alignments[0] = 'l';
    g_autoptr(TextTable) table = text_table_new(alignments);
    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "mean of the trials");
    FOR_EACH (const VariantResult, variant, variants)
        strings_add(header, "%s", variant->record->name);
    text_table_add(table, header);

    g_autoptr(GPtrArray) missing = list_new(g_free);
    bool has_rows = false;
    for (const MetricKind *kind = metric_kinds; kind->name; kind++) {
        /* Under a rate, tps is what tells whether the rate was held. */
        const bool is_pace = cell->rate > 0 && streq(kind->name, METRIC_TPS);
        if (!is_shown(document, kind) && !is_pace)
            continue;
        if (add_row(table, results, variants, cell, kind))
            has_rows = true;
        else
            strings_add(missing, "%s", kind->label);
    }

    g_autofree char *name = cell_name(cell);
    g_autofree char *list = strings_join(missing, ", ");
    document_paragraph(document, "%s%s:", name,
                       variants->len < results->variants->len ? ", for the most notable variants"
                                                              : "");
    if (has_rows)
        document->style->wide_table(document->page, table);
    if (missing->len > 0)
        document->style->fact(document->page, "not available", list);
}

void document_why(Document *document, const Results *results)
{
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    document->style->heading(document->page, "Why");
    FOR_EACH (const Cell, cell, results->cells)
        add_cell(document, results, cell);
    document_paragraph(
        document,
        "These are plain means, not verdicts; a ~ marks one that some trials lack, and a " NO_FIGURE
        " one that is not available. For a verdict on one, run labrun report with, say, "
        "--metric " METRIC_LATENCY_P99 ".%s",
        document->style->brief ? " The other formats have more metrics." : "");
}
