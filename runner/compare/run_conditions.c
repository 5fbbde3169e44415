#include "compare/run_conditions.h"

#include "base/units.h"

static bool contradicts(const GPtrArray *conditions, const Pair *condition)
{
    const char *value = pairs_get(conditions, condition->name);
    return value && !streq(value, condition->value);
}

bool conditions_equal(const GPtrArray *a, const GPtrArray *b)
{
    FOR_EACH (const Pair, condition, a)
        if (!streq(pairs_get(b, condition->name), condition->value))
            return false;
    return a->len == b->len;
}

unsigned conditions_conflicts(const GPtrArray *a, const GPtrArray *b)
{
    unsigned count = 0;
    FOR_EACH (const Pair, condition, a)
        count += contradicts(b, condition);
    return count;
}

void conditions_add_differences(GPtrArray *phrases, const GPtrArray *a, const GPtrArray *b)
{
    FOR_EACH (const Pair, condition, a)
        if (contradicts(b, condition))
            strings_add(phrases, "%s %s against %s", condition->name, condition->value,
                        pairs_get(b, condition->name));
}

GPtrArray *conditions_shared(const GPtrArray *a, const GPtrArray *b)
{
    GPtrArray *shared = pairs_new();
    FOR_EACH (const Pair, condition, a)
        if (!contradicts(b, condition))
            pairs_set(shared, condition->name, condition->value);
    FOR_EACH (const Pair, condition, b)
        if (!pairs_get(a, condition->name))
            pairs_set(shared, condition->name, condition->value);
    return shared;
}

int64_t conditions_count(const GPtrArray *conditions, const char *name)
{
    int64_t count;
    return parse_integer(pairs_get(conditions, name) ?: "", &count) ? count : 0;
}

typedef struct {
    const char *name;
    const char *before; /* the words before and after the value */
    const char *after;
    const char *usual; /* a value that goes without saying */
} MainCondition;

static const MainCondition main_conditions[] = {
    {CONDITION_VARIANT, "variant ", "", NULL},
    {CONDITION_WORKLOAD, "workload ", "", NULL},
    {CONDITION_SCRIPT, "", "", NULL},
    {CONDITION_SCALE, "scale ", "", NULL},
    {CONDITION_CLIENTS, "", " clients", NULL},
    {CONDITION_PROTOCOL, "", " protocol", "simple"},
    {CONDITION_RATE_LIMIT, "rate limit ", "", "off"},
    {CONDITION_RECONNECT, "reconnect ", "", "off"},
    {CONDITION_CONNECTION_TIME, "connection time ", "", "excluded"},
};

static bool is_main(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(main_conditions); i++)
        if (streq(main_conditions[i].name, name))
            return true;
    return false;
}

char *conditions_describe(const GPtrArray *conditions, const GPtrArray *also)
{
    g_autoptr(GPtrArray) parts = list_new(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(main_conditions); i++) {
        const MainCondition *kind = &main_conditions[i];
        const char *value = pairs_get(conditions, kind->name);
        if (streq(kind->name, CONDITION_CLIENTS) && streq(value, "1"))
            strings_add(parts, "1 client");
        else if (value && !streq(value, kind->usual))
            strings_add(parts, "%s%s%s", kind->before, value, kind->after);
    }
    FOR_EACH (const Pair, condition, conditions)
        if (!is_main(condition->name) && strings_contain(also, condition->name))
            strings_add(parts, "%s %s", condition->name, condition->value);
    return strings_join(parts, ", ");
}
