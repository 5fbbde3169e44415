#include "probe/server_profile.h"

#include "base/asset.h"
#include "base/cache.h"
#include "base/json.h"
#include "base/text.h"

#define QUERY_SECONDS 120

static ServerProfile *profile_new(int64_t segment_bytes, const char *locale)
{
    ServerProfile *profile = g_new(ServerProfile, 1);
    *profile = (ServerProfile){segment_bytes, g_strdup(locale), pairs_new()};
    return profile;
}

ServerProfile *server_profile_read(PGconn *connection, const ServerSettings *settings,
                                   GError **error)
{
    g_autoptr(PGresult) locale =
        connection_query(connection, asset_text("runner/probe/locale.sql"), QUERY_SECONDS, error);
    if (!locale)
        return NULL;
    ServerProfile *profile = profile_new(0, PQgetvalue(locale, 0, 0));
    FOR_EACH_VALUE (const ServerSetting, setting, settings->rows)
        if (!streq(setting->source, "command line"))
            pairs_set(profile->settings, setting->name, setting->shown);
    return profile;
}

ServerProfile *server_profile_recall(const char *key)
{
    g_autofree char *text = cache_recall(key);
    g_autoptr(json_t) document = json_loads(text ?: "", 0, NULL);
    json_int_t bytes;
    const char *locale;
    json_t *settings;
    if (json_unpack(document, "{s:I, s:s, s:o}", "segment_bytes", &bytes, "locale", &locale,
                    "settings", &settings) != 0)
        return NULL;

    ServerProfile *profile = profile_new(bytes, locale);
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value)
        pairs_set(profile->settings, name, json_string_value(value));
    return profile;
}

void server_profile_remember(const ServerProfile *profile, const char *key)
{
    json_t *settings = json_object();
    FOR_EACH (const Pair, setting, profile->settings)
        json_object_set_new(settings, setting->name, json_text(setting->value));
    g_autoptr(json_t) document =
        json_pack("{s:I, s:o, s:o}", "segment_bytes", (json_int_t)profile->segment_bytes, "locale",
                  json_text(profile->locale), "settings", settings);
    g_autofree char *text = json_format(document);
    cache_remember(key, text);
}

void server_profile_free(ServerProfile *profile)
{
    g_free(profile->locale);
    g_ptr_array_unref(profile->settings);
    g_free(profile);
}
