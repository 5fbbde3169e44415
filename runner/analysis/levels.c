#include "analysis/levels.h"

bool differ_only_in(const VariantRecord *a, const VariantRecord *b, const char *factor)
{
    FOR_EACH (const Pair, level, a->levels)
        if (!streq(level->name, factor) && !streq(level->value, pairs_get(b->levels, level->name)))
            return false;
    return true;
}

GArray *pairings_of_levels(const Results *results, const Comparison *effect)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    FOR_EACH (const VariantRecord, variant, results->campaign->variants) {
        if (!streq(pairs_get(variant->levels, effect->factor), effect->subject))
            continue;
        FOR_EACH (const VariantRecord, other, results->campaign->variants) {
            if (!streq(pairs_get(other->levels, effect->factor), effect->baseline) ||
                !differ_only_in(variant, other, effect->factor))
                continue;
            FOR_EACH (const Cell, cell, results->cells) {
                const Pairing pairing = {variant, other, cell};
                if (streq(cell->workload, effect->workload))
                    g_array_append_val(pairings, pairing);
            }
        }
    }
    return pairings;
}

GPtrArray *levels_from(const Results *results, const Pair *baseline)
{
    GPtrArray *levels = g_ptr_array_new();
    g_ptr_array_add(levels, baseline->value);
    FOR_EACH (const VariantRecord, variant, results->campaign->variants)
        FOR_EACH (const Pair, level, variant->levels)
            if (streq(level->name, baseline->name) && !strings_contain(levels, level->value))
                g_ptr_array_add(levels, level->value);
    return levels;
}
