#include "report/curve_report.h"

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

/* The opening paragraph speaks of no more curves and variants than these. */
#define MOST_CURVES_IN_SUMMARY 3
#define MOST_VARIANTS_IN_SUMMARY 6

static char *limit_clause(LoadLimit limit)
{
    if (limit.missed_rate == 0)
        return g_strdup_printf("held every rate, up to %s tps",
                               format_number(limit.held_rate).text);
    if (limit.held_rate == 0)
        return g_strdup_printf("could not hold even %s tps", format_number(limit.missed_rate).text);
    return g_strdup_printf("held %s tps but not %s", format_number(limit.held_rate).text,
                           format_number(limit.missed_rate).text);
}

/* Returns NULL if no variant has a good trial. */
static char *limits_text(const Results *results, const Curve *curve)
{
    g_autoptr(GPtrArray) clauses = list_new(g_free);
    g_autoptr(GPtrArray) distinct = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const LoadLimit limit = curve->limits[variant->place];
        if (limit.held_rate == 0 && limit.missed_rate == 0)
            continue;
        g_autofree char *clause = limit_clause(limit);
        strings_add(clauses, "%s %s", variant->record->name, clause);
        strings_add_once(distinct, clause);
    }
    if (distinct->len == 1 && clauses->len > 1 && clauses->len == results->variants->len)
        return g_strconcat("each variant ", (const char *)distinct->pdata[0], NULL);
    if (clauses->len > MOST_VARIANTS_IN_SUMMARY)
        return g_strdup("a table below shows which rates each variant held");
    return clauses->len > 0 ? strings_join(clauses, "; ") : NULL;
}

void curves_add_sentences(GPtrArray *sentences, const Results *results)
{
    bool is_saturated = false;
    unsigned count = 0;
    FOR_EACH (const Curve, curve, results->curves) {
        FOR_EACH (const VariantResult, variant, results->variants)
            is_saturated |= curve->limits[variant->place].missed_rate > 0;
        g_autofree char *limits = limits_text(results, curve);
        if (limits && count++ < MOST_CURVES_IN_SUMMARY)
            strings_add(sentences, "Under rising load (%s), %s.", curve->title, limits);
    }
    if (is_saturated)
        strings_add(sentences, "At a rate that a variant cannot hold, no verdict can favour it.");
}

static void add_point(TextTable *table, const Results *results, const Curve *curve,
                      const VariantResult *variant, const Cell *cell)
{
    const TransactionCounts *counts = variant_transactions(variant, cell);
    const Comparison *comparison = variant_comparison(variant, cell);
    const MetricKind *tps = results_metric_named(results, METRIC_TPS);
    /* An effect on a backlog depends on the duration, and one on another metric would mislead. */
    const bool has_effect =
        comparison && cell->metric == curve->metric && !is_saturated_point(results, comparison);
    text_table_row(
        table, cell == curve->cells->pdata[0] ? variant->record->name : "",
        format_number(cell->rate).text,
        format_metric(tps, variant_summary(variant, cell, tps)->mean).text,
        counts->misses_rate     ? "saturated"
        : counts->pace.runs > 0 ? "held"
                                : NO_FIGURE,
        format_metric(curve->metric, variant_summary(variant, cell, curve->metric)->geometric_mean)
            .text,
        has_effect ? format_effect(comparison->estimate.effect_pct).text : "",
        !comparison                     ? "(baseline)"
        : cell->metric == curve->metric ? verdict_label(comparison).text
                                        : "",
        NULL);
}

static void add_table(Document *document, const Curve *curve)
{
    const Results *results = document->results;
    const GPtrArray *variants = document->variants ?: results->variants;
    const unsigned shown = MIN(variants->len, MAX(MOST_TABLE_ROWS / curve->cells->len, 2));
    g_autofree char *latency = g_strconcat("latency, ", curve->metric->unit, NULL);
    g_autoptr(TextTable) table = text_table_new("lrrlrrl");
    text_table_row(table, "variant", "offered tps", "achieved", "load", latency, "effect",
                   "verdict", NULL);
    for (unsigned index = 0; index < shown; index++)
        FOR_EACH (const Cell, cell, curve->cells)
            add_point(table, results, curve, variants->pdata[index], cell);

    g_autofree char *title = g_strdup_printf("%s, by %s", curve->title, curve->metric->label);
    document->style->part(document, title);
    document->style->table(document->page, table);
    if (shown < results->variants->len)
        document_paragraph(document, "--format json has the other %u variants.",
                           results->variants->len - shown);
    document_end_part(document);
}

void document_curve_tables(Document *document)
{
    const Results *results = document->results;
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new();
    FOR_EACH (const Curve, curve, results->curves)
        add_table(document, curve);
    FOR_EACH (Comparison, comparison, results->comparisons)
        if (comparison->cell->curve)
            g_ptr_array_add(comparisons, comparison);
    document_star_note(document, comparisons);
    document_paragraph(
        document,
        "Latency counts from the moment at which a transaction was due, and is the geometric mean "
        "of the trials. Each rate is judged by itself, against %s. A saturated variant could not "
        "hold the rate. Its latency is then mostly the wait in a backlog, which grows with the "
        "duration, so the table gives no effect there.",
        results->baseline->name);
}

void document_curves(Document *document)
{
    if (document->results->curves->len == 0 || !document->results->has_metric)
        return;
    document->style->section(document, CURVES_SECTION, CURVES_TITLE);
    document_curve_tables(document);
}

json_t *rate_json(double rate)
{
    return rate > 0 ? json_figure(rate) : json_null();
}

static json_t *point_json(const Results *results, const Curve *curve, const VariantResult *variant,
                          const Cell *cell)
{
    const TransactionCounts *counts = variant_transactions(variant, cell);
    const MetricKind *tps = results_metric_named(results, METRIC_TPS);
    return json_pack(
        "{so so so so so}", "workload", json_text(cell->workload), "rate", rate_json(cell->rate),
        "mean_tps", json_figure(variant_summary(variant, cell, tps)->mean), "geometric_mean",
        json_figure(variant_summary(variant, cell, curve->metric)->geometric_mean), "held_rate",
        counts->pace.runs > 0 ? json_boolean(!counts->misses_rate) : json_null());
}

static json_t *line_json(const Results *results, const Curve *curve, const VariantResult *variant)
{
    json_t *points = json_array();
    FOR_EACH (const Cell, cell, curve->cells)
        json_array_append_new(points, point_json(results, curve, variant, cell));
    const Cell *first = curve->cells->pdata[0];
    const LoadLimit limit = curve->limits[variant->place];
    return json_pack("{so so so so so so so so}", "workload", json_text(first->curve), "scale",
                     json_positive(first->scale), "clients", json_positive(first->clients),
                     "variant", json_text(variant->record->name), "metric",
                     json_text(curve->metric->name), "held_up_to", rate_json(limit.held_rate),
                     "saturated_at", rate_json(limit.missed_rate), "points", points);
}

json_t *curves_json(const Results *results)
{
    json_t *array = json_array();
    FOR_EACH (const Curve, curve, results->curves)
        FOR_EACH (const VariantResult, variant, results->variants)
            json_array_append_new(array, line_json(results, curve, variant));
    return array;
}
