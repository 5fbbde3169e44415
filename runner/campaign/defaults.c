/* What a matrix leaves to the servers' defaults: keeping it equal, and saying what it is. */
#include "campaign/prepare.h"

#include "base/text.h"

#define CHECKSUMS_ON "--data-checksums"
#define CHECKSUMS_OFF "--no-data-checksums"

static bool asks_for_checksums(const Variant *variant)
{
    return strings_contain(variant->asked->initdb, CHECKSUMS_ON) ||
           strings_contain(variant->asked->initdb, "-k");
}

static bool declines_checksums(const Variant *variant)
{
    return strings_contain(variant->asked->initdb, CHECKSUMS_OFF);
}

static bool leaves_checksums_open(const Variant *variant)
{
    return !asks_for_checksums(variant) && !declines_checksums(variant);
}

static bool choose_checksums(const GArray *surveys)
{
    bool any_asks = false;
    bool any_declines = false;
    const VariantSurvey *first_open = NULL;
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        any_asks = any_asks || asks_for_checksums(survey->variant);
        any_declines = any_declines || declines_checksums(survey->variant);
        if (!first_open && leaves_checksums_open(survey->variant))
            first_open = survey;
    }
    return first_open && first_open->checksums_by_default && (any_declines || !any_asks);
}

void defaults_settle_checksums(GArray *surveys)
{
    const bool on = choose_checksums(surveys);
    FOR_EACH_VALUE (VariantSurvey, survey, surveys) {
        if (!leaves_checksums_open(survey->variant))
            continue;
        survey->checksums_are_overruled = on != survey->checksums_by_default;
        /* The experiment's hash needs even a default spelt out. Old versions have no "off". */
        if (on || survey->checksums_by_default)
            g_ptr_array_insert(survey->variant->asked->initdb, 0,
                               g_strdup(on ? CHECKSUMS_ON : CHECKSUMS_OFF));
    }
}

/* A property of a variant, which is NULL where it is not known. */
typedef const char *Property(const VariantSurvey *survey);

static const char *setting_of(const VariantSurvey *survey, const char *name)
{
    const bool is_known = survey->profile && !pairs_get(survey->variant->applied.postgres, name);
    return is_known ? pairs_get(survey->profile->settings, name) : NULL;
}

static const char *checksums_of(const VariantSurvey *survey)
{
    return setting_of(survey, "data_checksums");
}

static const char *encoding_of(const VariantSurvey *survey)
{
    return setting_of(survey, "server_encoding");
}

static const char *locale_of(const VariantSurvey *survey)
{
    return survey->profile ? survey->profile->locale : NULL;
}

static const char *filesystem_of(const VariantSurvey *survey)
{
    return survey->filesystem;
}

/* Returns "off" if all variants agree, or "off in a, b; on in c", or "" if no value is known. */
static char *describe(const GArray *surveys, Property *property)
{
    g_autoptr(GPtrArray) groups = pairs_new();
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        const char *value = property(survey);
        if (!value)
            continue;
        const char *others = pairs_get(groups, value);
        g_autofree char *names =
            g_strconcat(others ?: "", others ? ", " : "", survey->variant->name, NULL);
        pairs_set(groups, value, names);
    }
    g_autoptr(GPtrArray) phrases = list_new(g_free);
    FOR_EACH (const Pair, group, groups) {
        if (groups->len == 1)
            strings_add(phrases, "%s", group->name);
        else
            strings_add(phrases, "%s in %s", group->name, group->value);
    }
    return strings_join(phrases, "; ");
}

static void add_condition(Plan *plan, const char *name, const GArray *surveys, Property *property,
                          const char *remark)
{
    g_autofree char *values = describe(surveys, property);
    g_autofree char *text = g_strconcat(values, remark, NULL);
    if (*values)
        pairs_set(plan->conditions, name, text);
}

/* Returns NULL unless labrun overruled a server's default. */
static char *remark_on_checksums(const GArray *surveys)
{
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        const char *version = setting_of(survey, "server_version");
        if (survey->checksums_are_overruled && version)
            return g_strdup_printf(" (held so by labrun: PostgreSQL %.*s has them %s by default)",
                                   (int)strspn(version, G_CSET_DIGITS), version,
                                   survey->checksums_by_default ? "on" : "off");
    }
    return NULL;
}

/* These settings follow from others, name files, or are reported as conditions of their own. */
static bool is_left_out(const char *name)
{
    return g_regex_match_simple("^(server_version.*|shared_memory_size.*|num_os_semaphores|huge_"
                                "pages_status|data_checksums|"
                                "(server|client)_encoding|lc_.*|data_directory|.*_(key)?file)$",
                                name, G_REGEX_RAW, 0);
}

static GHashTable *find_differing(const GArray *surveys)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *differing = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        if (!survey->profile)
            continue;
        FOR_EACH (const Pair, setting, survey->profile->settings) {
            const char *first = g_hash_table_lookup(firsts, setting->name);
            if (pairs_get(survey->variant->applied.postgres, setting->name))
                continue;
            if (!first)
                g_hash_table_insert(firsts, setting->name, setting->value);
            else if (!streq(first, setting->value) && !is_left_out(setting->name))
                g_hash_table_add(differing, setting->name);
        }
    }
    return differing;
}

static void list_differing_defaults(const GArray *surveys)
{
    g_autoptr(GHashTable) differing = find_differing(surveys);
    FOR_EACH_VALUE (const VariantSurvey, survey, surveys) {
        if (!survey->profile)
            continue;
        FOR_EACH (const Pair, setting, survey->profile->settings)
            if (g_hash_table_contains(differing, setting->name) &&
                setting_of(survey, setting->name))
                pairs_set(survey->variant->defaults, setting->name, setting->value);
    }
}

void defaults_describe(Plan *plan, const GArray *surveys)
{
    g_autofree char *remark = remark_on_checksums(surveys);
    add_condition(plan, "data checksums", surveys, checksums_of, remark);
    add_condition(plan, "locale", surveys, locale_of, NULL);
    add_condition(plan, "encoding", surveys, encoding_of, NULL);
    add_condition(plan, "filesystem", surveys, filesystem_of, NULL);
    list_differing_defaults(surveys);
}
