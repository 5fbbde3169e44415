#include "config/pooler_settings.h"

#include "base/process.h"
#include "base/text.h"
#include "base/units.h"

/* labrun must reach the pooler, keep others out, see its log and end it. */
#define RESERVED_NAMES                                                                             \
    "^((listen_(addr|port)|user|conffile|logfile|pidfile|so_reuseport)|"                           \
    "(unix_socket|auth)_.*|(admin|stats)_users)$"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Returns a hint if the value is wrong. pgbouncer itself judges what labrun need not understand. */
static const char *hint_for_bad_value(const char *name, const char *value)
{
    if (strpbrk(value, "\r\n"))
        return "write the value on one line";
    if (streq(name, POOL_MODE) && !matches("^(?i)(session|transaction|statement)$", value))
        return "write session, transaction or statement";
    if ((streq(name, POOL_SIZE) || streq(name, POOL_MOST_CLIENTS)) &&
        !matches("^[1-9]\\d{0,6}$", value))
        return "write a number of connections, such as 20";
    return NULL;
}

/* pgbouncer's switches are 0 and 1, and its words are in lower case. */
static char *pooler_spelling(const char *name, const char *value)
{
    bool on;
    if (parse_switch(value, &on))
        return g_strdup(on ? "1" : "0");
    return streq(name, POOL_MODE) ? g_ascii_strdown(value, -1) : g_strdup(value);
}

static void read_setting(Fields *fields, const Pair *given, Position at, GPtrArray *settings)
{
    const char *hint = hint_for_bad_value(given->name, given->value);
    g_autofree char *value = pooler_spelling(given->name, given->value);
    if (!matches("^[a-z][a-z0-9_]*$", given->name))
        error_set_at(fields_error(fields), at,
                     "\"%s\" is not the name of a setting of pgbouncer" HINT
                     "write `name: value` in lower case, as in pool_mode: transaction",
                     given->name);
    else if (streq(given->name, "pool_size"))
        error_set_at(fields_error(fields), at,
                     "pgbouncer has pool_size only for a single database" HINT "write " POOL_SIZE);
    else if (matches(RESERVED_NAMES, given->name))
        error_set_at(fields_error(fields), at,
                     "labrun sets %s itself, to run a private pooler" HINT "remove it",
                     given->name);
    else if (hint)
        error_set_at(fields_error(fields), at, "%s: \"%s\" is not a valid value" HINT "%s",
                     given->name, given->value, hint);
    else
        pairs_set(settings, given->name, value);
}

GPtrArray *pooler_settings_read(Fields *fields)
{
    const char *pooler = NULL;
    field_word(fields, "pooler", ARGV("pgbouncer", "none"), &pooler);

    /* The first two are pgbouncer's own defaults. Its limit of 100 clients would only get in the
     * way. */
    g_autoptr(GPtrArray) settings = pairs_new();
    pairs_set(settings, POOL_MODE, "session");
    pairs_set(settings, POOL_SIZE, "20");
    pairs_set(settings, POOL_MOST_CLIENTS, "100000");
    g_autoptr(GPtrArray) given = pairs_new();
    const Node *map = field_pairs(fields, "pgbouncer", given);
    FOR_EACH (const Pair, pair, given)
        read_setting(fields, pair, node_get(map, pair->name)->at, settings);
    return streq(pooler, "pgbouncer") ? g_steal_pointer(&settings) : NULL;
}

int64_t pooler_setting_count(const GPtrArray *settings, const char *name, int64_t otherwise)
{
    int64_t count;
    return parse_integer(pairs_get(settings, name) ?: "", &count) ? count : otherwise;
}
