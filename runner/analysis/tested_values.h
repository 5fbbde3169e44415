/*
 * A table of named values, such as settings or versions, by variant. It serves tested.c by saying
 * briefly which variants had which value.
 */
#pragma once

#include "store/record.h"

typedef struct {
    char *name;
    const GPtrArray *variants; /* VariantRecord */
    GPtrArray **seen;          /* each variant's list of values, or NULL if it has none */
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

/* `variant` is an index into the table's variants. A NULL or empty value is ignored. */
void value_table_note(ValueTable *table, unsigned variant, const char *name, const char *value);
/* Returns NULL if no variant has a value of that name. */
const VariantValues *value_table_get(const ValueTable *table, const char *name);

/* Returns the variant's values joined by "or", or NULL if it has none. */
char *values_of_variant(const VariantValues *values, unsigned variant);

/* Below, `absent` stands in for a missing value. If it is NULL, such variants are ignored. */

bool values_differ(const VariantValues *values, const char *absent);
/* Returns a factor whose level alone decides the value, or NULL. */
const char *values_deciding_factor(const VariantValues *values, const char *absent);
/* Returns the only value, or else each value with its variants, as in "17.6 (version: old)". */
GPtrArray *values_describe(const VariantValues *values, const char *absent);
