#include "report/ranking_section.h"

#include "analysis/ranking.h"
#include "base/text.h"
#include "report/figures.h"
#include "report/selection.h"

#define MOST_NAMES 8
#define MOST_RANKINGS 20

static GPtrArray *names_of(const GPtrArray *variants)
{
    GPtrArray *names = list_new(g_free);
    FOR_EACH (const VariantResult, variant, variants)
        strings_add_all(names, variant->record->name, NULL);
    return names;
}

/* Returns "a, b and c" for the variants from index `first` on. */
static char *name_list(const GPtrArray *variants, unsigned first, const char *conjunction)
{
    g_autoptr(GPtrArray) names = names_of(variants);
    g_ptr_array_remove_range(names, 0, first);
    const unsigned count = names->len;
    if (count > MOST_NAMES) {
        g_ptr_array_set_size(names, MOST_NAMES - 1);
        strings_add(names, "%u more", count - (MOST_NAMES - 1));
    }
    g_autofree char *last = g_ptr_array_steal_index(names, names->len - 1);
    g_autofree char *others = strings_join(names, ", ");
    return g_strconcat(others, *others ? conjunction : "", last, NULL);
}

static void add_table(Document *document, const Ranking *ranking)
{
    const VariantRecord *baseline = document->results->baseline;
    g_autofree char *heading = g_strconcat("workload ", ranking->workload, NULL);
    g_autoptr(TextTable) table = text_table_new("llrr");
    text_table_row(table, heading, "place", "effect", "95% interval", NULL);
    for (unsigned i = 0; i < MIN(ranking->ranked->len, MOST_TABLE_ROWS); i++) {
        const RankedVariant *row = &g_array_index(ranking->ranked, RankedVariant, i);
        g_autofree char *place =
            row->best_place == row->worst_place
                ? g_strdup_printf("%u", row->best_place)
                : g_strdup_printf("%u to %u", row->best_place, row->worst_place);
        const Estimate *estimate = &row->estimate;
        text_table_row(table, row->variant->record->name, place,
                       row->variant->record == baseline ? "baseline"
                                                        : format_effect(estimate->effect_pct).text,
                       format_interval(estimate->low_pct, estimate->high_pct).text, NULL);
    }
    document->style->table(document->page, table);
    if (ranking->ranked->len > MOST_TABLE_ROWS)
        document_paragraph(document, "--format json has the other %u variants.",
                           ranking->ranked->len - MOST_TABLE_ROWS);
}

static char *outcome_sentence(const Ranking *ranking)
{
    const char *first = ((const VariantResult *)ranking->leaders->pdata[0])->record->name;
    if (ranking->winner)
        return g_strdup_printf("The winner is %s, which is shown to beat %s.", first,
                               ranking->unranked->len > 0 ? "every variant that it could be "
                                                            "compared with"
                                                          : "every other variant");
    if (ranking->leaders->len == 1)
        return g_strdup_printf("There is no winner: no variant could be compared with %s.", first);
    g_autofree char *others =
        name_list(ranking->leaders, 1, ranking->leaders_are_equivalent ? " and " : " or ");
    const char *verb = ranking->leaders->len > 2 ? "are" : "is";
    if (ranking->leaders_are_equivalent)
        return g_strdup_printf("There is no single winner: %s %s shown to be within %g%% of %s, so "
                               "choose among them on other grounds.",
                               others, verb, ranking->margin_pct, first);
    return g_strdup_printf("There is no winner so far: %s is not shown to beat %s. That does not "
                           "make them equal.",
                           first, others);
}

static void add_outcome(Document *document, const Ranking *ranking)
{
    g_autoptr(GPtrArray) sentences = list_new(g_free);
    g_ptr_array_add(sentences, outcome_sentence(ranking));
    if (ranking->cells_diverge)
        strings_add(sentences,
                    "This order is an average, and depends on the scale or the clients.");
    g_autofree char *unranked =
        ranking->unranked->len > 0 ? name_list(ranking->unranked, 0, " and ") : NULL;
    if (unranked)
        strings_add(sentences, "A fault or a missing figure keeps %s out of the ranking.",
                    unranked);
    g_autofree char *text = strings_join(sentences, " ");
    document_paragraph(document, "%s", text);
}

static void add_lines(Document *document, const Ranking *ranking)
{
    if (ranking->conf_lines->len == 0)
        return;
    document_paragraph(document, "%s postgresql.conf%s:",
                       ranking->winner ? "The winning lines for"
                                       : "The tests do settle these lines for",
                       document->results->emulated ? ", though only on an emulated machine" : "");
    g_autofree char *lines = strings_join(ranking->conf_lines, "\n");
    (document->style->verbatim ?: document->style->block)(document->page, lines);
    g_autofree char *others = strings_join(ranking->other_settings, ", ");
    if (*others)
        document_paragraph(document, "The lines alone may not do, since they won together with %s.",
                           others);
}

void document_ranking(Document *document)
{
    /* A list of rates has its curve, in place of a ranking at each rate. */
    g_autoptr(GPtrArray) rankings = g_ptr_array_new();
    FOR_EACH (Ranking, ranking, document->results->rankings)
        if (!results_curve_name(document->results, ranking->workload))
            g_ptr_array_add(rankings, ranking);
    if (!document->results->is_sweep || rankings->len == 0)
        return;
    document->style->section(document, "ranking", "Ranking");
    for (unsigned i = 0; i < MIN(rankings->len, MOST_RANKINGS); i++) {
        if (i > 0)
            page_gap(document->page);
        add_table(document, rankings->pdata[i]);
        add_outcome(document, rankings->pdata[i]);
        add_lines(document, rankings->pdata[i]);
    }
    if (rankings->len > MOST_RANKINGS)
        document_paragraph(document, "--format json has the other %u rankings.",
                           rankings->len - MOST_RANKINGS);
    document_paragraph(document,
                       "The rows are in the order of their means. A range of places is a tie: the "
                       "tests of all pairs, corrected for their number, allow any place in it.");
}

static json_t *names_json(const GPtrArray *variants)
{
    g_autoptr(GPtrArray) names = names_of(variants);
    return json_texts(names);
}

static json_t *ranked_json(const RankedVariant *ranked)
{
    json_t *object = json_object();
    json_object_set_new(object, "variant", json_text(ranked->variant->record->name));
    json_object_set_new(object, "best_place", json_integer(ranked->best_place));
    json_object_set_new(object, "worst_place", json_integer(ranked->worst_place));
    json_object_set_new(object, "effect_pct", json_figure(ranked->estimate.effect_pct));
    json_object_set_new(object, "low_pct", json_figure(ranked->estimate.low_pct));
    json_object_set_new(object, "high_pct", json_figure(ranked->estimate.high_pct));
    return object;
}

static json_t *ranking_json(const Ranking *ranking)
{
    json_t *places = json_array();
    FOR_EACH_VALUE (const RankedVariant, ranked, ranking->ranked)
        json_array_append_new(places, ranked_json(ranked));
    json_t *object = json_object();
    json_object_set_new(object, "workload", json_text(ranking->workload));
    json_object_set_new(object, "metric", json_text(ranking->metric->name));
    json_object_set_new(object, "places", places);
    json_object_set_new(object, "unranked", names_json(ranking->unranked));
    json_object_set_new(object, "winner",
                        json_text(ranking->winner ? ranking->winner->record->name : NULL));
    json_object_set_new(object, "leaders", names_json(ranking->leaders));
    json_object_set_new(object, "leaders_equivalent",
                        json_boolean(ranking->leaders_are_equivalent));
    json_object_set_new(object, "postgresql_conf", json_texts(ranking->conf_lines));
    json_object_set_new(object, "other_settings", json_texts(ranking->other_settings));
    return object;
}

json_t *rankings_json(const Results *results)
{
    json_t *array = json_array();
    FOR_EACH (const Ranking, ranking, results->rankings)
        json_array_append_new(array, ranking_json(ranking));
    return array;
}
