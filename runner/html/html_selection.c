/* Chooses the variants, cells and effects to draw, where a campaign has too many for one page. */
#include "html/html_parts.h"

#include "html/markup.h"

/* This many variants fill seven charts. More would only make the page long. */
#define MOST_VARIANTS 36
/* Cells are dropped before the variants become too few to fill one chart. */
#define VARIANTS_BEFORE_CELLS SVG_STYLES
#define MOST_EFFECTS 200

static GPtrArray *most_extreme_first(const GPtrArray *family)
{
    GPtrArray *ranked = g_ptr_array_new();
    g_ptr_array_set_size(ranked, (int)family->len);
    FOR_EACH (Comparison, comparison, family)
        ranked->pdata[comparison->extreme_rank] = comparison;
    return ranked;
}

/* Chooses `most` items, first from `wanted` and then from `all`. They keep the order of `all`. */
static GPtrArray *choose(const GPtrArray *all, const GPtrArray *wanted, unsigned most)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    FOR_EACH (void, item, wanted)
        if (g_hash_table_size(chosen) < most)
            g_hash_table_add(chosen, item);
    GPtrArray *items = g_ptr_array_new();
    FOR_EACH (void, item, all) {
        if (g_hash_table_size(chosen) < most)
            g_hash_table_add(chosen, item);
        if (g_hash_table_contains(chosen, item))
            g_ptr_array_add(items, item);
    }
    return items;
}

static GPtrArray *choose_variants(const Results *results, const GPtrArray *ranked, unsigned most)
{
    VariantResult *baseline = results_variant(results, results->baseline->name);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, baseline);
    FOR_EACH (const Comparison, comparison, ranked)
        g_ptr_array_add(wanted, results_variant(results, comparison->subject));
    GPtrArray *shown = choose(results->variants, wanted, most);
    g_ptr_array_remove(shown, baseline);
    g_ptr_array_insert(shown, 0, baseline);
    return shown;
}

static GPtrArray *choose_cells(const Results *results, const GPtrArray *ranked, unsigned most)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    FOR_EACH (const Comparison, comparison, ranked)
        g_ptr_array_add(wanted, (Cell *)comparison->cell);
    return choose(results->cells, wanted, most);
}

Selection *selection_new(const Results *results, unsigned room)
{
    g_autoptr(GPtrArray) ranked = most_extreme_first(results->comparisons);
    g_autoptr(GPtrArray) effects = most_extreme_first(results_headline(results));
    const unsigned variants =
        CLAMP(room / MAX(results->cells->len, 1), VARIANTS_BEFORE_CELLS, MOST_VARIANTS);

    Selection *selection = g_new(Selection, 1);
    selection->variants = choose_variants(results, ranked, variants);
    selection->cells = choose_cells(results, ranked, MAX(room / selection->variants->len, 1));
    selection->effects = choose(results_headline(results), effects, MIN(room, MOST_EFFECTS));
    return selection;
}

void selection_free(Selection *selection)
{
    g_ptr_array_unref(selection->variants);
    g_ptr_array_unref(selection->cells);
    g_ptr_array_unref(selection->effects);
    g_free(selection);
}
