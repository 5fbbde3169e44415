#include "analysis/levels.h"

/* Ends each name in a key; no name holds a control character. */
#define KEY_SEPARATOR "\x1f"

struct LevelIndex {
    GHashTable *by_levels; /* all of a variant's levels, to its VariantResult */
    GHashTable *by_level;  /* a factor and a level, to a GPtrArray of the variants that have it */
};

/* `factor`, unless NULL, is taken to be at `level`. */
static char *levels_key(const VariantRecord *variant, const char *factor, const char *level)
{
    GString *key = g_string_new(NULL);
    FOR_EACH (const Pair, own, variant->levels) {
        g_string_append(key, (streq(own->name, factor) ? level : own->value) ?: "");
        g_string_append(key, KEY_SEPARATOR);
    }
    return g_string_free(key, false);
}

static char *level_key(const char *factor, const char *level)
{
    return g_strconcat(factor, KEY_SEPARATOR, level, NULL);
}

LevelIndex *level_index_new(const GPtrArray *variants)
{
    LevelIndex *index = g_new(LevelIndex, 1);
    index->by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->by_level =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (VariantResult, variant, variants) {
        g_hash_table_insert(index->by_levels, levels_key(variant->record, NULL, NULL), variant);
        FOR_EACH (const Pair, level, variant->record->levels) {
            g_autofree char *key = level_key(level->name, level->value);
            if (!g_hash_table_contains(index->by_level, key))
                g_hash_table_insert(index->by_level, g_strdup(key), g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(index->by_level, key), variant);
        }
    }
    return index;
}

void level_index_free(LevelIndex *index)
{
    g_hash_table_unref(index->by_levels);
    g_hash_table_unref(index->by_level);
    g_free(index);
}

static const GPtrArray *variants_with(const Results *results, const char *factor, const char *level)
{
    g_autofree char *key = level_key(factor, level);
    return g_hash_table_lookup(results->levels->by_level, key);
}

GPtrArray *levels_from(const Results *results, const Pair *baseline)
{
    GPtrArray *levels = g_ptr_array_new();
    g_ptr_array_add(levels, baseline->value);
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH (const Pair, level, variant->record->levels)
            if (streq(level->name, baseline->name) && !streq(level->value, baseline->value) &&
                variants_with(results, level->name, level->value)->pdata[0] == variant)
                g_ptr_array_add(levels, level->value);
    return levels;
}

const VariantResult *variant_at_level(const Results *results, const VariantResult *variant,
                                      const char *factor, const char *level)
{
    g_autofree char *key = levels_key(variant->record, factor, level);
    return g_hash_table_lookup(results->levels->by_levels, key);
}

GArray *pairings_at_level(const Results *results, const Comparison *effect, const char *factor,
                          const char *level)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    const GPtrArray *subjects = variants_with(results, effect->factor, effect->subject);
    FOR_EACH (const VariantResult, variant, subjects) {
        if (!streq(pairs_get(variant->record->levels, factor), level))
            continue;
        const VariantResult *other =
            variant_at_level(results, variant, effect->factor, effect->baseline);
        FOR_EACH (const Cell, cell, results->cells)
            if (other && streq(cell->workload, effect->workload))
                g_array_append_vals(pairings, &((Pairing){variant, other, cell}), 1);
    }
    return pairings;
}

GArray *pairings_of(const Results *results, const Comparison *comparison)
{
    if (comparison->factor)
        return pairings_at_level(results, comparison, comparison->factor, comparison->subject);
    const Pairing pairing = {results_variant(results, comparison->subject),
                             results_variant(results, comparison->baseline), comparison->cell};
    return g_array_append_vals(g_array_new(false, false, sizeof(Pairing)), &pairing, 1);
}

bool is_against_baseline(const Results *results, const Comparison *comparison)
{
    return !comparison->factor ||
           streq(comparison->baseline, pairs_get(results->baseline->levels, comparison->factor));
}
