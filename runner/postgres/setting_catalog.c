#include "postgres/setting_catalog.h"

#include <math.h>

#include "base/text.h"

#define MOST_RELATED 4

/* The columns of catalog.sql, in order. Those that do not apply or are not known are empty. */
typedef struct {
    const char *name;
    const char *context;
    const char *type;
    const char *least;
    const char *most;
    const char *unit;
    const char *choices; /* an enum's words, between commas */
} CatalogEntry;

struct SettingCatalog {
    GStringChunk *strings;
    GArray *entries;
};

char *setting_catalog_query(PGconn *connection, GError **error)
{
    g_autoptr(PGresult) row =
        connection_query_asset(connection, "runner/postgres/catalog.sql", error);
    return row ? g_strdup(PQgetvalue(row, 0, 0)) : NULL;
}

static const char *keep_in_lower_case(SettingCatalog *catalog, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return g_string_chunk_insert_const(catalog->strings, lower);
}

static CatalogEntry entry_of_query(SettingCatalog *catalog, char *const *columns)
{
    return (CatalogEntry){
        .name = keep_in_lower_case(catalog, columns[0]),
        .context = keep_in_lower_case(catalog, columns[1]),
        .type = keep_in_lower_case(catalog, columns[2]),
        .least = keep_in_lower_case(catalog, columns[3]),
        .most = keep_in_lower_case(catalog, columns[4]),
        .unit = g_string_chunk_insert_const(catalog->strings, columns[5]),
        .choices = keep_in_lower_case(catalog, columns[6]),
    };
}

static CatalogEntry entry_of_description(SettingCatalog *catalog, char *const *columns)
{
    const char *type = streq(columns[3], "BOOLEAN") ? "bool" : columns[3];
    return (CatalogEntry){keep_in_lower_case(catalog, columns[0]),
                          "",
                          keep_in_lower_case(catalog, type),
                          "",
                          "",
                          "",
                          ""};
}

/* Both kinds of text have at least seven columns. */
static SettingCatalog *parse(const char *text,
                             CatalogEntry (*entry_of)(SettingCatalog *, char *const *))
{
    SettingCatalog *catalog = g_new(SettingCatalog, 1);
    *catalog =
        (SettingCatalog){g_string_chunk_new(4096), g_array_new(false, false, sizeof(CatalogEntry))};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) columns = g_strsplit(*line, "\t", -1);
        if (g_strv_length(columns) < 7)
            continue;
        const CatalogEntry entry = entry_of(catalog, columns);
        g_array_append_val(catalog->entries, entry);
    }
    return catalog;
}

SettingCatalog *setting_catalog_parse(const char *text)
{
    return parse(text, entry_of_query);
}

SettingCatalog *setting_catalog_parse_description(const char *text)
{
    return parse(text, entry_of_description);
}

void setting_catalog_free(SettingCatalog *catalog)
{
    g_string_chunk_free(catalog->strings);
    g_array_unref(catalog->entries);
    g_free(catalog);
}

static const CatalogEntry *find_entry(const SettingCatalog *catalog, const char *name)
{
    FOR_EACH_VALUE (const CatalogEntry, entry, catalog->entries)
        if (streq(entry->name, name))
            return entry;
    return NULL;
}

const char *setting_catalog_type(const SettingCatalog *catalog, const char *name)
{
    const CatalogEntry *entry = find_entry(catalog, name);
    return entry ? entry->type : NULL;
}

const char *setting_catalog_closest(const SettingCatalog *catalog, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH_VALUE (const CatalogEntry, entry, catalog->entries)
        if (!streq(entry->name, name))
            g_ptr_array_add(names, (char *)entry->name);
    return closest_word(name, names);
}

/* Counts the words that only one of two names has. Names that share fewer than two are far apart.
 */
static unsigned word_distance(const char *a, const char *b)
{
    g_auto(GStrv) first = g_strsplit(a, "_", -1);
    g_auto(GStrv) second = g_strsplit(b, "_", -1);
    unsigned shared = 0;
    for (char **word = first; *word; word++)
        shared += g_strv_contains((const char *const *)second, *word);
    return shared < 2 ? G_MAXUINT : g_strv_length(first) + g_strv_length(second) - 2 * shared;
}

char *setting_catalog_related(const SettingCatalog *catalog, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned distance = 1; distance <= 2 && names->len == 0; distance++)
        FOR_EACH_VALUE (const CatalogEntry, entry, catalog->entries)
            if (word_distance(name, entry->name) == distance)
                g_ptr_array_add(names, (char *)entry->name);
    return names->len > 0 && names->len <= MOST_RELATED ? strings_join(names, ", ") : NULL;
}

/* The server takes each of these words by any start that tells it from the others. */
static bool is_boolean(const char *value)
{
    return g_regex_match_simple(
        "^(t|tr|tru|true|f|fa|fal|fals|false|y|ye|yes|n|no|on|of|off|1|0)\\z", value,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* An enum hides some of its words, such as `debug` and `hot_standby`, so only a typo is sure. */
static char *flaw_in_word(const CatalogEntry *entry, const char *value)
{
    g_autofree char *word = g_ascii_strdown(value, -1);
    g_auto(GStrv) choices = g_strsplit(entry->choices, ",", -1);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char **choice = choices; *choice; choice++)
        g_ptr_array_add(words, *choice);
    const char *meant = closest_word(word, words);
    if (!meant || g_str_has_prefix(meant, word) || is_boolean(word))
        return NULL;
    g_autofree char *all = strings_join(words, ", ");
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
        if (!*own_unit || unit_size(unit, of_time) == 0)
            return NAN;
        number *= unit_size(unit, of_time) / unit_size(own_unit, of_time);
    }
    return is_integer ? rint(number) : number;
}

static char *flaw_in_number(const CatalogEntry *entry, const char *value)
{
    const bool is_integer = streq(entry->type, "integer");
    const double number = read_number(value, is_integer, entry->unit);
    /* pg_settings rounds the limits of a real number. */
    if (number >= g_ascii_strtod(entry->least, NULL) &&
        number <= g_ascii_strtod(entry->most, NULL) * (is_integer ? 1 : 1.00001))
        return NULL;
    if (!*entry->unit)
        return g_strdup_printf("write a number from %s to %s, with no unit", entry->least,
                               entry->most);
    const bool of_time = unit_size(entry->unit, true) > 0;
    /* A unit that labrun does not know is left to the server. */
    if (!of_time && unit_size(entry->unit, false) == 0)
        return NULL;
    return g_strdup_printf("write %s; a bare number counts %s, from %s to %s",
                           of_time ? "a time such as 30s" : "a size such as 64MB", entry->unit,
                           entry->least, entry->most);
}

char *setting_catalog_value_flaw(const SettingCatalog *catalog, const char *name, const char *value)
{
    const CatalogEntry *entry = find_entry(catalog, name);
    if (!entry)
        return NULL;
    if (streq(entry->context, "internal"))
        return g_strdup("remove it: the server only reports this one, which its build, initdb's "
                        "options or its state decide");
    if (streq(entry->type, "bool"))
        return is_boolean(value) ? NULL : g_strdup("write on or off");
    if (streq(entry->type, "enum"))
        return flaw_in_word(entry, value);
    return *entry->least ? flaw_in_number(entry, value) : NULL;
}
