#include "probe/server_settings.h"

#include <math.h>

#include "base/asset.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"

GPtrArray *settings_request_names(const SettingsRequest *request)
{
    GPtrArray *names = list_new(g_free);
    FOR_EACH (const Pair, pair, request->applied)
        strings_add_once(names, pair->name);
    FOR_EACH (const char, name, request->varied)
        strings_add_once(names, name);
    return names;
}

ServerSettings *server_settings_new(void)
{
    ServerSettings *settings = g_new(ServerSettings, 1);
    *settings = (ServerSettings){.rows = g_array_new(false, false, sizeof(ServerSetting)),
                                 .placeholders = pairs_new(),
                                 .libraries = list_new(g_free),
                                 .overrides = pairs_new()};
    return settings;
}

void server_settings_free(ServerSettings *settings)
{
    PQclear(settings->result);
    g_array_unref(settings->rows);
    g_ptr_array_unref(settings->placeholders);
    g_ptr_array_unref(settings->libraries);
    g_ptr_array_unref(settings->overrides);
    g_free(settings);
}

static bool applies_any(const SettingsRequest *request, const char *pattern)
{
    FOR_EACH (const Pair, pair, request->applied)
        if (g_pattern_match_simple(pattern, pair->name))
            return true;
    return false;
}

static bool load_libraries(PGconn *connection, const SettingsRequest *request, GError **error)
{
    if (!applies_any(request, "*.*"))
        return true;
    g_autoptr(PGresult) loaded =
        connection_query_asset(connection, "runner/probe/load-libraries.sql", error);
    return loaded != NULL;
}

static bool read_rows(PGconn *connection, ServerSettings *settings, GError **error)
{
    const PGresult *result = settings->result =
        connection_query_asset(connection, "runner/probe/settings.sql", error);
    for (int row = 0; row < PQntuples(result); row++) {
        const ServerSetting setting = {
            PQgetvalue(result, row, 0), PQgetvalue(result, row, 1), PQgetvalue(result, row, 2),
            PQgetvalue(result, row, 3), PQgetvalue(result, row, 4), PQgetvalue(result, row, 5),
            PQgetvalue(result, row, 6), PQgetvalue(result, row, 7), PQgetvalue(result, row, 8),
        };
        g_array_append_val(settings->rows, setting);
    }
    return result != NULL;
}

static bool read_placeholders(PGconn *connection, const SettingsRequest *request,
                              ServerSettings *settings, GError **error)
{
    FOR_EACH (const Pair, pair, request->applied) {
        if (server_setting(settings, pair->name))
            continue;
        g_autoptr(PGresult) value = connection_query_with(
            connection, "SELECT current_setting($1, true)", ARGV(pair->name), QUERY_SECONDS, error);
        if (!value)
            return false;
        if (!PQgetisnull(value, 0, 0))
            pairs_set(settings->placeholders, pair->name, PQgetvalue(value, 0, 0));
    }
    if (settings->placeholders->len == 0)
        return true;
    g_autoptr(PGresult) libraries =
        connection_query_asset(connection, "runner/probe/libraries.sql", error);
    for (int row = 0; row < PQntuples(libraries); row++)
        strings_add(settings->libraries, "%s", PQgetvalue(libraries, row, 0));
    return libraries != NULL;
}

static bool read_overrides(PGconn *connection, const SettingsRequest *request,
                           ServerSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) changeable = list_new(g_free);
    g_autoptr(GPtrArray) requested = settings_request_names(request);
    FOR_EACH (const char, name, requested) {
        const ServerSetting *setting = server_setting(settings, name);
        /* Only a file can change what is fixed at the server's start. */
        if (!setting || !streq(setting->context, "postmaster") ||
            streq(setting->source, "configuration file"))
            strings_add(changeable, "%s", name);
    }
    if (changeable->len == 0 || !request->scripts)
        return true;

    g_autofree char *names = strings_join(changeable, ",");
    g_autoptr(GString) scripts = g_string_new(NULL);
    FOR_EACH (const Script, script, request->scripts)
        g_string_append_printf(scripts, "%s\n", script->text ?: "");
    g_autoptr(PGresult) found =
        connection_query_with(connection, asset_text("runner/probe/overrides.sql"),
                              ARGV(names, scripts->str), QUERY_SECONDS, error);
    for (int row = 0; row < PQntuples(found); row++)
        pairs_set(settings->overrides, PQgetvalue(found, row, 0), PQgetvalue(found, row, 1));
    return found != NULL;
}

/* Asking loads LLVM, which is slow and warms the cache, so only experiments on JIT ask. */
static bool read_jit(PGconn *connection, const SettingsRequest *request, ServerSettings *settings,
                     GError **error)
{
    bool is_named = applies_any(request, "jit*");
    FOR_EACH (const char, name, request->varied)
        is_named = is_named || g_str_has_prefix(name, "jit");
    if (!is_named)
        return true;
    g_autoptr(PGresult) row = connection_query(
        connection, "SELECT current_setting('jit')::boolean AND NOT pg_jit_available()",
        QUERY_SECONDS, error);
    settings->lacks_jit = row && streq(PQgetvalue(row, 0, 0), "t");
    return row != NULL;
}

ServerSettings *server_settings_read(PGconn *connection, const SettingsRequest *request,
                                     GError **error)
{
    g_autoptr(ServerSettings) settings = server_settings_new();
    const bool read = load_libraries(connection, request, error) &&
                      read_rows(connection, settings, error) &&
                      read_placeholders(connection, request, settings, error) &&
                      read_overrides(connection, request, settings, error) &&
                      read_jit(connection, request, settings, error);
    return read ? g_steal_pointer(&settings) : NULL;
}

const ServerSetting *server_setting(const ServerSettings *settings, const char *name)
{
    FOR_EACH_VALUE (const ServerSetting, setting, settings->rows)
        if (streq(setting->name, name))
            return setting;
    return NULL;
}

char *server_settings_version(const ServerSettings *settings)
{
    const ServerSetting *version = server_setting(settings, "server_version");
    return version ? g_strndup(version->setting, strcspn(version->setting, " ")) : NULL;
}

/* Returns a size in bytes or a duration in seconds, or NAN for any other text. */
static double quantity_of(const char *text)
{
    int64_t bytes;
    double seconds;
    if (strchr(text, 'B'))
        return parse_size(text, &bytes) ? (double)bytes : NAN;
    return parse_duration(text, &seconds) ? seconds : NAN;
}

double setting_number(const ServerSetting *setting, const char *text)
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
