#include "report/selection.h"

static int by_notability(const void *a, const void *b)
{
    const Comparison *first = *(Comparison *const *)a;
    const Comparison *second = *(Comparison *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static GHashTable *choose(const GPtrArray *comparisons, unsigned limit)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    FOR_EACH (Comparison, comparison, comparisons)
        g_ptr_array_add(sorted, comparison);
    g_ptr_array_sort(sorted, by_notability);
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < MIN(limit, sorted->len); i++)
        g_hash_table_add(chosen, sorted->pdata[i]);
    return chosen;
}

GPtrArray *most_notable(const GPtrArray *comparisons, unsigned limit)
{
    g_autoptr(GHashTable) chosen = choose(comparisons, limit);
    GPtrArray *shown = g_ptr_array_new();
    FOR_EACH (Comparison, comparison, comparisons)
        if (g_hash_table_contains(chosen, comparison))
            g_ptr_array_add(shown, comparison);
    return shown;
}

GPtrArray *notable_variants(const Results *results, const Cell *cell)
{
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new();
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant->record != results->baseline)
            g_ptr_array_add(comparisons, variant_comparison(variant, cell));
    g_autoptr(GHashTable) chosen = choose(comparisons, MOST_TABLE_ROWS);
    GPtrArray *shown = g_ptr_array_new();
    FOR_EACH (VariantResult, variant, results->variants)
        if (variant->record == results->baseline ||
            g_hash_table_contains(chosen, variant_comparison(variant, cell)))
            g_ptr_array_add(shown, variant);
    return shown;
}
