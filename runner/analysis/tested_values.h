/* One thing's value in each variant, such as a setting or a version, and which variants have each.
 */
#pragma once

#include "store/record.h"

typedef struct {
    char *name;
    const GPtrArray *variants; /* VariantRecord */
    GPtrArray **seen;          /* for each variant, the strings that it had; or NULL */
} VariantValues;

/* VariantValues by name, in the order in which the names were first noted. */
typedef struct {
    const GPtrArray *variants;
    GPtrArray *rows;
    GHashTable *by_name;
} ValueTable;

ValueTable *value_table_new(const GPtrArray *variants);
void value_table_free(ValueTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueTable, value_table_free)

/* `variant` is a place in the table's variants. A NULL or empty value is ignored. */
void value_table_note(ValueTable *table, unsigned variant, const char *name, const char *value);
/* NULL if no variant has a value of that name. */
const VariantValues *value_table_get(const ValueTable *table, const char *name);

/* NULL for a variant that has none. Several, as on several machines, are joined by "or". */
char *values_of_variant(const VariantValues *values, unsigned variant);

/* `absent` stands for the value of a variant that has none. Where it is NULL, those do not count.
 */
bool values_differ(const VariantValues *values, const char *absent);
/* A factor whose level alone decides the value, or NULL. */
const char *values_deciding_factor(const VariantValues *values, const char *absent);
/* Strings: the one value; or else each value with its variants, as "17.6 (version: old)". */
GPtrArray *values_describe(const VariantValues *values, const char *absent);

/* Joins the first `most` strings, and says how many more there are. */
char *join_at_most(const GPtrArray *strings, const char *separator, unsigned most);
