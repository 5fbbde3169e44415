#include "html/html_selection.h"

#include <math.h>

#include "html/chart.h"

/* The baseline and seven figures' worth of others. More would only make the page long. */
#define MOST_VARIANTS 36
/* One figure's worth, which cells give way to. */
#define VARIANTS_BEFORE_CELLS SVG_STYLES
#define MOST_EFFECTS 200
/* More than any log ratio, so that a difference with a verdict outranks all that may be noise. */
#define VERDICT_WEIGHT 1e4

static double signed_weight(const Comparison *comparison)
{
    const double change = comparison->estimate.log_ratios.mean;
    const bool differs =
        comparison->verdict == VERDICT_FASTER || comparison->verdict == VERDICT_SLOWER;
    return isfinite(change) ? change + copysign(differs ? VERDICT_WEIGHT : 0, change) : 0;
}

static int by_signed_weight(const void *a, const void *b)
{
    const double left = signed_weight(*(const Comparison *const *)a);
    const double right = signed_weight(*(const Comparison *const *)b);
    return (left > right) - (left < right);
}

static GPtrArray *most_notable_first(const GPtrArray *family)
{
    g_autoptr(GPtrArray) withheld = g_ptr_array_new();
    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    FOR_EACH (Comparison, comparison, family)
        g_ptr_array_add(comparison->reason ? withheld : rising, comparison);
    g_ptr_array_sort(rising, by_signed_weight);

    GPtrArray *ranked = g_ptr_array_new();
    for (unsigned scheduled = 0; ranked->len < family->len; scheduled++) {
        if (scheduled < withheld->len)
            g_ptr_array_add(ranked, withheld->pdata[scheduled]);
        if (2 * scheduled < rising->len)
            g_ptr_array_add(ranked, rising->pdata[scheduled]);
        if (2 * scheduled + 1 < rising->len)
            g_ptr_array_add(ranked, rising->pdata[rising->len - 1 - scheduled]);
    }
    return ranked;
}

/* The first `most` different items of `wanted`, and then of `all`, in the order of `all`. */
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

static void show_variant(GPtrArray *shown, const VariantResult *result)
{
    const ShownVariant variant = {result, result->record->name, chart_style(shown->len)};
    g_ptr_array_add(shown, g_memdup2(&variant, sizeof variant));
}

static GPtrArray *choose_variants(const Results *results, const GPtrArray *ranked, unsigned most)
{
    VariantResult *baseline = results_variant(results, results->baseline->name);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, baseline);
    FOR_EACH (const Comparison, comparison, ranked)
        g_ptr_array_add(wanted, results_variant(results, comparison->subject));
    g_autoptr(GPtrArray) chosen = choose(results->variants, wanted, most);

    GPtrArray *shown = list_new(g_free);
    show_variant(shown, baseline);
    FOR_EACH (const VariantResult, variant, chosen)
        if (variant != baseline)
            show_variant(shown, variant);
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
    g_autoptr(GPtrArray) ranked = most_notable_first(results->comparisons);
    g_autoptr(GPtrArray) effects = most_notable_first(results_headline(results));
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
