#include "analysis/tested_values.h"

#include "analysis/analysis_steps.h"

#define MOST_VALUES 8
#define MOST_VALUES_OF_ONE_VARIANT 4
#define MOST_VARIANTS_NAMED 6

static void values_free(VariantValues *values)
{
    for (unsigned variant = 0; variant < values->variants->len; variant++)
        g_clear_pointer(&values->seen[variant], g_ptr_array_unref);
    g_free((void *)values->seen);
    g_free(values->name);
    g_free(values);
}

ValueTable *value_table_new(const GPtrArray *variants)
{
    ValueTable *table = g_new(ValueTable, 1);
    *table =
        (ValueTable){variants, list_new(values_free), g_hash_table_new(g_str_hash, g_str_equal)};
    return table;
}

void value_table_free(ValueTable *table)
{
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void value_table_note(ValueTable *table, unsigned variant, const char *name, const char *value)
{
    if (!name || !value || !*value)
        return;
    VariantValues *values = g_hash_table_lookup(table->by_name, name);
    if (!values) {
        values = g_new(VariantValues, 1);
        *values = (VariantValues){g_strdup(name), table->variants,
                                  g_new0(GPtrArray *, table->variants->len)};
        g_ptr_array_add(table->rows, values);
        g_hash_table_insert(table->by_name, values->name, values);
    }
    GPtrArray *seen = values->seen[variant] = values->seen[variant] ?: list_new(g_free);
    /* One value more than is shown is kept, to know that there are others. */
    if (seen->len <= MOST_VALUES_OF_ONE_VARIANT && !strings_contain(seen, value)) {
        strings_add(seen, "%s", value);
        strings_sort(seen);
    }
}

const VariantValues *value_table_get(const ValueTable *table, const char *name)
{
    return g_hash_table_lookup(table->by_name, name);
}

char *values_of_variant(const VariantValues *values, unsigned variant)
{
    const GPtrArray *seen = values->seen[variant];
    if (!seen)
        return NULL;
    GString *text = g_string_new(seen->pdata[0]);
    for (unsigned index = 1; index < seen->len; index++)
        g_string_append_printf(text, " or %s",
                               index < MOST_VALUES_OF_ONE_VARIANT ? (const char *)seen->pdata[index]
                                                                  : "others");
    return g_string_free(text, false);
}

static char *counted_value(const VariantValues *values, unsigned variant, const char *absent)
{
    return values_of_variant(values, variant) ?: g_strdup(absent);
}

bool values_differ(const VariantValues *values, const char *absent)
{
    g_autofree char *first = NULL;
    for (unsigned variant = 0; variant < values->variants->len; variant++) {
        g_autofree char *value = counted_value(values, variant, absent);
        if (value && first && !streq(value, first))
            return true;
        first = first ?: g_steal_pointer(&value);
    }
    return false;
}

static bool factor_decides(const VariantValues *values, const char *factor, const char *absent)
{
    g_autoptr(GHashTable) by_level = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned variant = 0; variant < values->variants->len; variant++) {
        const VariantRecord *record = values->variants->pdata[variant];
        const char *level = pairs_get(record->levels, factor);
        g_autofree char *value = counted_value(values, variant, absent);
        if (!level)
            return false;
        const char *known = g_hash_table_lookup(by_level, level);
        if (value && known && !streq(value, known))
            return false;
        if (value && !known)
            g_hash_table_insert(by_level, (char *)level, g_steal_pointer(&value));
    }
    return true;
}

const char *values_deciding_factor(const VariantValues *values, const char *absent)
{
    const VariantRecord *first = values->variants->pdata[0];
    FOR_EACH (const Pair, level, first->levels)
        if (factor_decides(values, level->name, absent))
            return level->name;
    return NULL;
}

GPtrArray *values_describe(const VariantValues *values, const char *absent)
{
    const char *factor = values_deciding_factor(values, absent);
    g_autoptr(GPtrArray) distinct = list_new(g_free);
    g_autoptr(GHashTable) labels_by_value =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned variant = 0; variant < values->variants->len; variant++) {
        const VariantRecord *record = values->variants->pdata[variant];
        char *label = factor ? (char *)pairs_get(record->levels, factor) : record->name;
        g_autofree char *value = counted_value(values, variant, absent);
        if (!value || !g_hash_table_add(named, label))
            continue;
        GPtrArray *names = g_hash_table_lookup(labels_by_value, value);
        if (!names) {
            names = g_ptr_array_new();
            g_hash_table_insert(labels_by_value, value, names);
            g_ptr_array_add(distinct, g_steal_pointer(&value));
        }
        g_ptr_array_add(names, label);
    }
    if (distinct->len == 1)
        return g_steal_pointer(&distinct);

    GPtrArray *lines = list_new(g_free);
    for (unsigned index = 0; index < MIN(distinct->len, MOST_VALUES); index++) {
        const char *value = distinct->pdata[index];
        g_autofree char *names =
            join_at_most(g_hash_table_lookup(labels_by_value, value), ", ", MOST_VARIANTS_NAMED);
        strings_add(lines, "%s (%s%s%s)", value, factor ?: "", factor ? ": " : "", names);
    }
    if (distinct->len > MOST_VALUES)
        strings_add(lines, "and %u more, which --format json has", distinct->len - MOST_VALUES);
    return lines;
}
