#include "postgres/versions.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"

#define SETTINGS_ASSET "runner/postgres/versions.txt"

/* One line of versions.txt. */
typedef struct {
    char *first; /* the first and the last version; each is empty for an open end */
    char *last;
    char *kind;
    char *values;
} Setting;

static void setting_free(Setting *setting)
{
    g_free(setting->first);
    g_free(setting->last);
    g_free(setting->kind);
    g_free(setting->values);
    g_free(setting);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setting, setting_free)

static Setting *find_setting(const char *name)
{
    g_autofree char *prefix = g_strconcat(name, " ", NULL);
    g_autofree char *line = line_after(asset_text(SETTINGS_ASSET), prefix);
    if (!line)
        return NULL;
    g_auto(GStrv) columns = g_strsplit(line, " ", 3);
    g_auto(GStrv) ends = g_strsplit(columns[0], "-", 2);
    Setting *setting = g_new(Setting, 1);
    *setting =
        (Setting){g_strdup(ends[0]), g_strdup(ends[1]), g_strdup(columns[1]), g_strdup(columns[2])};
    return setting;
}

char *versions_with_setting(const char *name)
{
    g_autoptr(Setting) setting = find_setting(name);
    if (!setting || (!*setting->first && !*setting->last))
        return NULL;
    if (!*setting->first)
        return g_strdup_printf("up to PostgreSQL %s", setting->last);
    if (!*setting->last)
        return g_strdup_printf("from PostgreSQL %s on", setting->first);
    if (streq(setting->first, setting->last))
        return g_strdup_printf("only in PostgreSQL %s", setting->first);
    return g_strdup_printf("from PostgreSQL %s to %s", setting->first, setting->last);
}

bool version_has_setting(int version, const char *name)
{
    g_autoptr(Setting) setting = find_setting(name);
    return setting && version >= g_ascii_strtod(setting->first, NULL) &&
           (!*setting->last || version <= g_ascii_strtod(setting->last, NULL));
}

char *closest_setting(const char *name)
{
    g_auto(GStrv) lines = g_strsplit(asset_text(SETTINGS_ASSET), "\n", -1);
    g_autoptr(GPtrArray) names = list_new(g_free);
    for (char **line = lines; *line; line++)
        if (g_ascii_isalpha(**line))
            g_ptr_array_add(names, g_strndup(*line, strcspn(*line, " ")));
    return g_strdup(closest_word(name, names));
}

static char *flaw_in_word(const char *choices, const char *value)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_strcasecmp(*word, value) == 0)
            return NULL;
    /* For a Boolean, the server also takes other words and their prefixes. */
    if (g_strv_contains((const char *const *)words, "on") &&
        g_regex_match_simple("^(t|tr|tru|true|f|fa|fal|fals|false|y|ye|yes|n|no|of|1|0)$", value,
                             G_REGEX_CASELESS, 0))
        return NULL;
    g_autofree char *all = g_strjoinv(", ", words);
    return g_strconcat("write one of: ", all, NULL);
}

/* Returns the unit's size in bytes or microseconds, or 0 for a word that is no such unit. */
static double unit_size(const char *unit, bool of_time)
{
    static const struct {
        const char *name;
        double size;
        bool of_time;
    } units[] = {
        {"B", 1, false},       {"kB", 0x1p10, false}, {"8kB", 0x1p13, false}, {"MB", 0x1p20, false},
        {"GB", 0x1p30, false}, {"TB", 0x1p40, false}, {"us", 1, true},        {"ms", 1e3, true},
        {"s", 1e6, true},      {"min", 6e7, true},    {"h", 3.6e9, true},     {"d", 8.64e10, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (streq(units[i].name, unit) && units[i].of_time == of_time)
            return units[i].size;
    return 0;
}

/* Reads a number as the server does: in the setting's unit, with 0600 as octal; or NAN. */
static double read_number(const char *value, bool is_integer, const char *own_unit)
{
    char *end;
    double number = (double)g_ascii_strtoll(value, &end, 0);
    if (!is_integer || (*end && strchr(".eE", *end)))
        number = g_ascii_strtod(value, &end);
    if (end == value)
        return NAN;
    g_autofree char *unit = g_strstrip(g_strdup(end));
    if (*unit) {
        const bool of_time = unit_size(own_unit, true) > 0;
        if (!own_unit || unit_size(unit, of_time) == 0)
            return NAN;
        number *= unit_size(unit, of_time) / unit_size(own_unit, of_time);
    }
    return is_integer ? rint(number) : number;
}

static char *flaw_in_number(const Setting *setting, const char *value)
{
    g_auto(GStrv) limits = g_strsplit(setting->values, " ", 3);
    const char *unit = limits[2];
    const double number = read_number(value, streq(setting->kind, "integer"), unit);
    /* pg_settings rounds the limits of a real number. */
    if (number >= g_ascii_strtod(limits[0], NULL) &&
        number <= g_ascii_strtod(limits[1], NULL) * (streq(setting->kind, "real") ? 1.00001 : 1))
        return NULL;
    if (!unit)
        return g_strdup_printf("write a number from %s to %s, with no unit", limits[0], limits[1]);
    return g_strdup_printf("write %s; a bare number counts %s, from %s to %s",
                           unit_size(unit, true) > 0 ? "a time such as 30s" : "a size such as 64MB",
                           unit, limits[0], limits[1]);
}

char *setting_value_flaw(const char *name, const char *value)
{
    g_autoptr(Setting) setting = find_setting(name);
    if (!setting || streq(setting->kind, "text"))
        return NULL;
    if (streq(setting->kind, "fixed"))
        return g_strdup("remove it: the server only reports this one, which its build, initdb's "
                        "options or its state decide");
    return streq(setting->kind, "enum") ? flaw_in_word(setting->values, value)
                                        : flaw_in_number(setting, value);
}
