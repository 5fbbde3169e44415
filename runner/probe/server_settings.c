#include "probe/server_settings.h"

#include <math.h>

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"

#define QUERY_SECONDS 120

ServerSettings *server_settings_read(PGconn *connection, GError **error)
{
    PGresult *result =
        connection_query(connection, asset_text("runner/probe/settings.sql"), QUERY_SECONDS, error);
    if (!result)
        return NULL;

    ServerSettings *settings = g_new(ServerSettings, 1);
    *settings = (ServerSettings){result, g_array_new(false, false, sizeof(ServerSetting))};
    for (int row = 0; row < PQntuples(result); row++) {
        const ServerSetting setting = {
            PQgetvalue(result, row, 0), PQgetvalue(result, row, 1), PQgetvalue(result, row, 2),
            PQgetvalue(result, row, 3), PQgetvalue(result, row, 4), PQgetvalue(result, row, 5),
            PQgetvalue(result, row, 6),
        };
        g_array_append_val(settings->rows, setting);
    }
    return settings;
}

void server_settings_free(ServerSettings *settings)
{
    PQclear(settings->result);
    g_array_unref(settings->rows);
    g_free(settings);
}

static const ServerSetting *find_setting(const ServerSettings *settings, const char *name)
{
    FOR_EACH_VALUE (const ServerSetting, setting, settings->rows)
        if (streq(setting->name, name))
            return setting;
    return NULL;
}

char *server_settings_version(const ServerSettings *settings)
{
    const ServerSetting *version = find_setting(settings, "server_version");
    return version ? g_strndup(version->setting, strcspn(version->setting, " ")) : NULL;
}

/* In bytes or seconds. */
static double quantity_of(const char *text)
{
    int64_t bytes;
    double seconds;
    if (strchr(text, 'B'))
        return parse_size(text, &bytes) ? (double)bytes : NAN;
    return parse_duration(text, &seconds) ? seconds : NAN;
}

/* The number of the setting's own units that `text` stands for. */
static double number_of(const ServerSetting *setting, const char *text)
{
    /* As in C, the server reads an integer with a leading 0 as octal. */
    char *end;
    double number = (double)g_ascii_strtoll(text, &end, 0);
    if ((streq(setting->type, "integer") && end != text && !*end) || parse_number(text, &number))
        return number;

    g_autofree char *unit =
        g_strconcat(g_ascii_isdigit(*setting->unit) ? "" : "1", setting->unit, NULL);
    return quantity_of(text) / quantity_of(unit);
}

static bool same_number(const ServerSetting *setting, const char *applied)
{
    const double asked = number_of(setting, applied);
    const double actual = number_of(setting, setting->setting);
    if (streq(setting->type, "real"))
        return fabs(asked - actual) <= 1e-5 * fabs(asked); /* it is shown with six digits */
    /* Rounding to whole units is expected; rounding to 0, which often means "off", is not. */
    return rint(asked) == actual && (actual != 0 || asked == 0);
}

static bool is_listed(const char *choices, const char *word)
{
    g_auto(GStrv) words = g_strsplit(choices, ",", -1);
    for (char **choice = words; *choice; choice++)
        if (g_ascii_strcasecmp(*choice, word) == 0)
            return true;
    return false;
}

bool setting_took_effect(const ServerSetting *setting, const char *applied)
{
    const bool is_number = streq(setting->type, "integer") || streq(setting->type, "real");
    /* This one asks the server to choose. */
    if (streq(setting->name, "wal_buffers") && streq(applied, "-1"))
        return true;
    if (is_number)
        return same_number(setting, applied);
    if (g_ascii_strcasecmp(setting->setting, applied) == 0)
        return true;

    bool asked, actual;
    if (parse_switch(applied, &asked) && parse_switch(setting->setting, &actual))
        return asked == actual;
    /* An enum's `on` may stand for another of its choices: for wal_compression, pglz. */
    if (streq(setting->type, "enum") && parse_switch(applied, &asked) && asked)
        return streq(setting->source, "command line");
    /* The server respells some strings and aliases; the value must still have come from us. */
    return !is_listed(setting->choices, applied) && streq(setting->source, "command line");
}

void prove_settings(const ServerSettings *settings, const GPtrArray *applied, GPtrArray *proof)
{
    FOR_EACH (const Pair, pair, applied) {
        /* The server takes any name with a dot, even if no loaded module knows it. */
        const ServerSetting *setting = find_setting(settings, pair->name);
        proof_add(proof, pair->name, pair->value, setting ? setting->shown : "not in pg_settings",
                  setting && setting_took_effect(setting, pair->value));
    }
}
