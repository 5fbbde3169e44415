#include "campaign/limits.h"

#include "base/text.h"
#include "yaml/yaml_file.h"

static char *all_but_server_settings(const Variant *variant)
{
    g_autoptr(Node) rest = node_copy(variant->source);
    node_remove(rest, "postgres");
    return yaml_format(rest);
}

static const char *limit_in_either(const VariantSurvey *a, const VariantSurvey *b, const char *name)
{
    return pairs_get(b->profile->limits, name) ?: pairs_get(a->profile->limits, name);
}

static void add_differing(GPtrArray *names, const Variant *variant, const Variant *other)
{
    FOR_EACH (const Pair, pair, variant->asked->postgres)
        if (!streq(pairs_get(other->asked->postgres, pair->name), pair->value))
            strings_add_once(names, pair->name);
}

/* A setting in which the two differ, if they differ only in limited ones that act alike. */
static char *find_idle_difference(const VariantSurvey *a, const VariantSurvey *b)
{
    if (!a->profile || !b->profile)
        return NULL;
    g_autoptr(GPtrArray) names = list_new(g_free);
    add_differing(names, b->variant, a->variant);
    add_differing(names, a->variant, b->variant);
    FOR_EACH (const char, name, names)
        if (!limit_in_either(a, b, name) ||
            !streq(pairs_get(a->profile->effects, name), pairs_get(b->profile->effects, name)))
            return NULL;
    g_autofree char *rest_of_a = all_but_server_settings(a->variant);
    g_autofree char *rest_of_b = all_but_server_settings(b->variant);
    return names->len > 0 && streq(rest_of_a, rest_of_b) ? g_strdup(names->pdata[0]) : NULL;
}

/* Whether `c` and `d` differ in just the levels in which `a` and `b` do. */
static bool is_same_contrast(const Variant *a, const Variant *b, const Variant *c, const Variant *d)
{
    for (unsigned i = 0; i < a->levels->len; i++) {
        const Node *in_a = a->levels->pdata[i], *in_b = b->levels->pdata[i];
        const Node *in_c = c->levels->pdata[i], *in_d = d->levels->pdata[i];
        if (in_a == in_b ? in_c != in_d : in_c != in_a || in_d != in_b)
            return false;
    }
    return true;
}

/* Another factor may lift the limit, as one on fsync does for one on commit_delay. */
static bool differ_elsewhere(const GArray *surveys, const Variant *a, const Variant *b)
{
    FOR_EACH_VALUE (const VariantSurvey, c, surveys) {
        FOR_EACH_VALUE (const VariantSurvey, d, surveys) {
            if (!is_same_contrast(a, b, c->variant, d->variant))
                continue;
            g_autofree char *idle = find_idle_difference(c, d);
            if (!idle)
                return true;
        }
    }
    return false;
}

static bool check_pair(const GArray *surveys, const VariantSurvey *a, const VariantSurvey *b,
                       GError **error)
{
    g_autofree char *name = find_idle_difference(a, b);
    if (!name || differ_elsewhere(surveys, a->variant, b->variant))
        return true;
    const Node *setting = node_get(node_get(b->variant->source, "postgres"), name)
                              ?: node_get(node_get(a->variant->source, "postgres"), name);
    return fail_at(error, setting->at,
                   "nothing that takes effect tells %s from %s: %s is %s" HINT
                   "change the setting or what limits it, or put one of the two under `exclude`",
                   b->variant->name, a->variant->name, name, limit_in_either(a, b, name));
}

bool limits_check_levels(const GArray *surveys, GError **error)
{
    FOR_EACH_VALUE (const VariantSurvey, a, surveys)
        FOR_EACH_VALUE (const VariantSurvey, b, surveys)
            if (a < b && !check_pair(surveys, a, b, error))
                return false;
    return true;
}

/* "capped by max_wal_size = 1GB (in a, b)", without the names where it holds for all. */
static char *describe_limit(const GArray *surveys, const Pair *limit)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys)
        if (survey->profile && streq(pairs_get(survey->profile->limits, limit->name), limit->value))
            strings_add(names, "%s", survey->variant->name);
    g_autofree char *list = strings_join(names, ", ");
    return names->len == surveys->len ? g_strdup(limit->value)
                                      : g_strdup_printf("%s (in %s)", limit->value, list);
}

void limits_describe(Plan *plan, const GArray *surveys)
{
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        if (!survey->profile)
            continue;
        FOR_EACH (const Pair, limit, survey->profile->limits) {
            g_autofree char *phrase = describe_limit(surveys, limit);
            const char *others = pairs_get(plan->conditions, limit->name);
            if (others && strstr(others, phrase))
                continue;
            g_autofree char *text = g_strconcat(others ?: "", others ? "; " : "", phrase, NULL);
            pairs_set(plan->conditions, limit->name, text);
        }
    }
}
