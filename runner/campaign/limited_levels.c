/* What capped and disabled settings mean for the levels that a campaign compares. */
#include "campaign/prepare.h"

#include "base/text.h"
#include "base/units.h"
#include "probe/setting_limits.h"
#include "yaml/yaml_file.h"

bool limits_check_variant(const Variant *variant, const ServerSettings *settings,
                          const GPtrArray *varied, GError **error)
{
    FOR_EACH (const Pair, asked, variant->asked->postgres) {
        const ServerSetting *setting = server_setting(settings, asked->name);
        g_autoptr(SettingLimit) limit = setting ? setting_find_limit(settings, setting) : NULL;
        if (limit && limit->misnames_level && strings_contain(varied, asked->name))
            return fail_at(
                error, node_get(node_get(variant->source, "postgres"), asked->name)->at,
                "%s = %s cannot take effect in %s: it is %s" HINT
                "change the setting or what limits it, or put this variant under `exclude`",
                asked->name, setting->shown, variant->name, limit->cause);
    }
    return true;
}

/* The server cannot tell this limit, since its huge_pages is off in preparation and with sysv. */
void limits_note_unused_page_size(const VariantSurvey *survey, const GPtrArray *varied)
{
    const char *name = "huge_page_size";
    const Variant *variant = survey->variant;
    if (!survey->profile || variant->expected.segment_is_in_pool ||
        (!pairs_get(variant->asked->postgres, name) && !strings_contain(varied, name)))
        return;
    pairs_set(survey->profile->limits, name, "disabled by huge_pages = off");
    pairs_set(survey->profile->effects, name, NO_EFFECT);
}

static char *all_but_server_settings(const Variant *variant)
{
    g_autoptr(Node) rest = node_copy(variant->source);
    node_remove(rest, "postgres");
    node_remove(rest, POSTGRES_CONF_KEY);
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

/* If two variants differ only in limited settings that act alike, returns the name of one. */
static char *find_ineffective_difference(const VariantSurvey *a, const VariantSurvey *b)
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

/* Tells whether `c` and `d` differ in just the levels in which `a` and `b` do. */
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

/* Another factor may lift the limit, as a factor on fsync does for a factor on commit_delay. */
static bool differ_elsewhere(const GArray *surveys, const Variant *a, const Variant *b)
{
    FOR_EACH_VALUE (const VariantSurvey, c, surveys) {
        FOR_EACH_VALUE (const VariantSurvey, d, surveys) {
            if (!is_same_contrast(a, b, c->variant, d->variant))
                continue;
            g_autofree char *ineffective = find_ineffective_difference(c, d);
            if (!ineffective)
                return true;
        }
    }
    return false;
}

static bool check_pair(const GArray *surveys, const VariantSurvey *a, const VariantSurvey *b,
                       GError **error)
{
    g_autofree char *name = find_ineffective_difference(a, b);
    if (!name || differ_elsewhere(surveys, a->variant, b->variant))
        return true;
    const Node *setting = node_get(node_get(b->variant->source, "postgres"), name)
                              ?: node_get(node_get(a->variant->source, "postgres"), name);
    return fail_at(error, setting->at,
                   "nothing that takes effect tells %s from %s: %s is %s" HINT
                   "change the setting or what limits it, or put one of the two variants under "
                   "`exclude`",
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

/* Returns "capped by max_wal_size = 1GB (in a, b)", or omits the names if all have the limit. */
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
