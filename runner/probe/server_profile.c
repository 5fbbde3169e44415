#include "probe/server_profile.h"

#include "base/cache.h"
#include "base/json_values.h"
#include "base/text.h"
#include "probe/setting_limits.h"

static ServerProfile *profile_new(int64_t segment_bytes, const char *locale)
{
    ServerProfile *profile = g_new(ServerProfile, 1);
    *profile =
        (ServerProfile){segment_bytes, g_strdup(locale), pairs_new(), pairs_new(), pairs_new()};
    return profile;
}

static void add_effects(ServerProfile *profile, const ServerSettings *settings,
                        const SettingsRequest *request)
{
    g_autoptr(GPtrArray) names = settings_request_names(request);
    FOR_EACH (const char, name, names) {
        const ServerSetting *setting = server_setting(settings, name);
        g_autoptr(SettingLimit) limit = setting ? setting_find_limit(settings, setting) : NULL;
        if (limit) {
            pairs_set(profile->limits, name, limit->cause);
            pairs_set(profile->effects, name, limit->effect);
        } else if (setting && !streq(setting->type, "string")) {
            pairs_set(profile->effects, name, setting->setting);
        }
    }
}

ServerProfile *server_profile_read(PGconn *connection, const ServerSettings *settings,
                                   const SettingsRequest *request, GError **error)
{
    g_autoptr(PGresult) locale =
        connection_query_asset(connection, "runner/probe/locale.sql", error);
    if (!locale)
        return NULL;
    ServerProfile *profile = profile_new(0, PQgetvalue(locale, 0, 0));
    FOR_EACH_VALUE (const ServerSetting, setting, settings->rows)
        if (!streq(setting->source, "command line"))
            pairs_set(profile->settings, setting->name, setting->shown);
    add_effects(profile, settings, request);
    return profile;
}

static void read_pairs(GPtrArray *pairs, json_t *object)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) pairs_set(pairs, name, json_string_value(value));
}

static json_t *object_of(const GPtrArray *pairs)
{
    json_t *object = json_object();
    FOR_EACH (const Pair, pair, pairs)
        json_object_set_new(object, pair->name, json_text(pair->value));
    return object;
}

ServerProfile *server_profile_recall(const char *key)
{
    g_autofree char *text = cache_recall(key);
    g_autoptr(json_t) document = json_loads(text ?: "", 0, NULL);
    json_int_t bytes;
    const char *locale;
    json_t *settings, *limits, *effects;
    if (json_unpack(document, "{s:I, s:s, s:o, s:o, s:o}", "segment_bytes", &bytes, "locale",
                    &locale, "settings", &settings, "limits", &limits, "effects", &effects) != 0)
        return NULL;

    ServerProfile *profile = profile_new(bytes, locale);
    read_pairs(profile->settings, settings);
    read_pairs(profile->limits, limits);
    read_pairs(profile->effects, effects);
    return profile;
}

void server_profile_remember(const ServerProfile *profile, const char *key)
{
    g_autoptr(json_t) document =
        json_pack("{s:I, s:o, s:o, s:o, s:o}", "segment_bytes", (json_int_t)profile->segment_bytes,
                  "locale", json_text(profile->locale), "settings", object_of(profile->settings),
                  "limits", object_of(profile->limits), "effects", object_of(profile->effects));
    g_autofree char *text = json_format(document);
    cache_remember(key, text);
}

void server_profile_free(ServerProfile *profile)
{
    g_free(profile->locale);
    g_ptr_array_unref(profile->settings);
    g_ptr_array_unref(profile->limits);
    g_ptr_array_unref(profile->effects);
    g_free(profile);
}
