/* The section that shows each script of a mix by itself. */
#include "report/document.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

static void add_variant(TextTable *table, const ScriptResult *script, const VariantResult *variant)
{
    const Cell *cell = &script->cell;
    const Comparison *comparison = script->comparisons->pdata[variant->place];
    const Summary *throughput = variant_summary(variant, cell, script->throughput);
    /* A level may give its variants another mix. */
    if (throughput->n == 0)
        return;
    const double latency = comparison && isfinite(comparison->subject_mean)
                               ? comparison->subject_mean
                               : variant_summary(variant, cell, cell->metric)->geometric_mean;
    g_autoptr(GPtrArray) row = list_new(g_free);
    strings_add_all(row, variant->record->name, format_figure(throughput->mean).text,
                    format_figure(variant_summary(variant, cell, script->failures)->mean).text,
                    format_mean(cell->metric, latency).text, NULL);
    if (comparison) {
        const Estimate *estimate = &comparison->estimate;
        strings_add_all(row, format_effect(estimate->effect_pct).text,
                        format_interval(estimate->low_pct, estimate->high_pct).text,
                        verdict_label(comparison).text, NULL);
    } else {
        strings_add_all(row, "", "", "(baseline)", NULL);
    }
    text_table_add(table, row);
}

static void add_cell(Document *document, const Cell *cell)
{
    g_autoptr(GPtrArray) variants = document->variants ? g_ptr_array_ref(document->variants)
                                                       : notable_variants(document->results, cell);
    g_autofree char *title = cell_name(cell);
    bool has_part = false;
    FOR_EACH (const ScriptResult, script, document->results->scripts) {
        if (script->cell.place != cell->place)
            continue;
        if (has_part)
            page_gap(document->page);
        else
            document->style->part(document, title);
        has_part = true;
        g_autoptr(TextTable) table = text_table_new("lrrrrrl");
        text_table_row(table, script->name, "tps", "failed", "mean ms", "effect", "95% interval",
                       "verdict", NULL);
        FOR_EACH (const VariantResult, variant, variants)
            add_variant(table, script, variant);
        document->style->table(document->page, table);
    }
    if (has_part)
        document_end_part(document);
}

void document_scripts(Document *document)
{
    const Results *results = document->results;
    if (results->scripts->len == 0)
        return;
    document->style->section(document, "scripts", "Each script of a mix");
    FOR_EACH (const Cell, cell, document->cells)
        add_cell(document, cell);
    document_star_note(document, results->script_comparisons);
    document_paragraph(
        document,
        "The effect is the change in the script's mean latency against %s. Its tps gets none, "
        "since "
        "the weights tie that to the mix's. \"failed\" is the mean count in a measurement. These "
        "verdicts are adjusted among themselves, and count neither for the answer nor for the "
        "gate.",
        results->baseline->name);
}
