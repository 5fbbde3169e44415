#include "probe/settings_proof.h"

#include <math.h>

#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/setting_limits.h"

/* Shorter words are too often near one another by chance, as "log" is to "lo". */
#define SHORTEST_MISSPELT_LIBRARY 7

static bool same_number(const ServerSetting *setting, const char *applied)
{
    const double asked = setting_number(setting, applied);
    const double actual = setting_number(setting, setting->setting);
    if (streq(setting->type, "real"))
        return fabs(asked - actual) <= 1e-5 * fabs(asked); /* The server shows six digits. */
    /* Rounding to whole units is expected; rounding to 0, which often means "off", is not. */
    return rint(asked) == actual && (actual != 0 || asked == 0);
}

/* A default such as -1 or 0 asks the server to choose, which it does by overriding that value. */
static bool is_automatic(const ServerSetting *setting, const char *applied)
{
    return streq(setting->source, "override") &&
           setting_number(setting, applied) == setting_number(setting, setting->built_in);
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
    if (is_number)
        return same_number(setting, applied) || is_automatic(setting, applied);
    if (g_ascii_strcasecmp(setting->setting, applied) == 0)
        return true;
    /* After an enum's word, the server may say what it has made of it, as in "auto (tsc)". */
    g_autofree char *explained = g_strconcat(applied, " (", NULL);
    if (streq(setting->type, "enum") &&
        g_ascii_strncasecmp(setting->setting, explained, strlen(explained)) == 0)
        return true;

    bool asked, actual;
    if (parse_switch(applied, &asked) && parse_switch(setting->setting, &actual))
        return asked == actual;
    /* An enum's `on` may stand for another of its choices: for wal_compression, pglz. */
    if (streq(setting->type, "enum") && parse_switch(applied, &asked) && asked)
        return streq(setting->source, "command line");
    /* The server respells some strings and aliases; the value must still come from labrun. */
    return !is_listed(setting->choices, applied) && streq(setting->source, "command line");
}

/* These are PostgreSQL's own optional libraries whose names do not start with "pg_". */
static const char *const contrib_libraries[] = {
    "auth_delay", "auto_explain", "basebackup_to_shell", "basic_archive", "passwordcheck",
    "plperl",     "pltcl",        "postgres_fdw",        "sepgsql",       NULL,
};

static char *find_unloaded_library(const ServerSettings *settings, const char *prefix)
{
    g_autofree char *longer = g_strconcat("pg_", prefix, NULL);
    if (strings_contain(settings->libraries, longer))
        return g_steal_pointer(&longer);
    const bool is_library = strings_contain(settings->libraries, prefix) ||
                            g_str_has_prefix(prefix, "pg_") ||
                            g_strv_contains(contrib_libraries, prefix);
    return is_library ? g_strdup(prefix) : NULL;
}

/*
 * The server takes any name with a dot, and keeps its value for SQL to read. That is all that a
 * setting such as app.tenant needs, so for it this returns NULL. For a setting that was meant for a
 * library, it says what is wrong.
 */
static char *explain_undefined(const ServerSettings *settings, const char *name)
{
    g_autofree char *prefix = g_strndup(name, strcspn(name, "."));
    g_autofree char *pattern = g_strconcat(prefix, ".*", NULL);
    g_autoptr(GPtrArray) siblings = list_new(g_free);
    FOR_EACH_VALUE (const ServerSetting, setting, settings->rows)
        if (g_pattern_match_simple(pattern, setting->name))
            strings_add(siblings, "%s", setting->name);
    const char *meant = closest_word(name, siblings);
    if (meant)
        return g_strdup_printf("no such setting; did you mean %s?", meant);
    if (siblings->len > 0 || !pairs_get(settings->placeholders, name))
        return g_strdup("no such setting");

    g_autofree char *library = find_unloaded_library(settings, prefix);
    if (library)
        return g_strdup_printf("%s is not loaded; add it to shared_preload_libraries", library);
    meant = closest_word(prefix, settings->libraries);
    if (meant && strlen(prefix) >= SHORTEST_MISSPELT_LIBRARY)
        return g_strdup_printf("no such library; did you mean %s?", meant);
    return NULL;
}

/*
 * proof_add hides text under a subject with a dot, as a value that may be secret. The word
 * "setting" before the subject keeps the explanation visible.
 */
static void add_explained(GPtrArray *proof, const char *name, const char *expected, const char *why,
                          bool passed)
{
    g_autofree char *subject = g_strconcat(strchr(name, '.') ? "setting " : "", name, NULL);
    g_autofree char *shown = secrets_hide_value(name, expected);
    proof_add(proof, subject, shown, why, passed);
}

static void prove_value(const ServerSettings *settings, const SettingsRequest *request,
                        const Pair *applied, GPtrArray *proof)
{
    const ServerSetting *setting = server_setting(settings, applied->name);
    if (!setting) {
        g_autofree char *mistake = explain_undefined(settings, applied->name);
        const char *value = pairs_get(settings->placeholders, applied->name);
        if (mistake)
            add_explained(proof, applied->name, applied->value, mistake, false);
        else
            proof_compare(proof, applied->name, applied->value, value);
        return;
    }
    g_autoptr(SettingLimit) limit = setting_find_limit(settings, setting);
    const bool reads_back = setting_took_effect(setting, applied->value);
    const bool misleads =
        limit && limit->misnames_level && strings_contain(request->varied, applied->name);
    proof_add(proof, applied->name, applied->value,
              limit && reads_back ? limit->cause : setting->shown, reads_back && !misleads);
}

/* A limited default passes: preparation has refused any levels that only it would tell apart. */
static void note_limited_default(const ServerSettings *settings, const char *name, GPtrArray *proof)
{
    const ServerSetting *setting = server_setting(settings, name);
    g_autoptr(SettingLimit) limit = setting ? setting_find_limit(settings, setting) : NULL;
    if (limit)
        add_explained(proof, name, "the default", limit->cause, true);
}

/* A function or a table may override a setting that all variants share, but a session may not. */
static void prove_override(const ServerSettings *settings, const SettingsRequest *request,
                           const Pair *override, GPtrArray *proof)
{
    const char *applied = pairs_get(request->applied, override->name);
    const ServerSetting *setting = server_setting(settings, override->name);
    const bool passed =
        applied && !strings_contain(request->varied, override->name) &&
        (setting ? setting_took_effect(setting, applied)
                 : streq(pairs_get(settings->placeholders, override->name), applied));
    g_autofree char *observed = g_strconcat("overridden by ", override->value, NULL);
    add_explained(proof, override->name, applied ?: "the default", observed, passed);
}

void prove_settings(const ServerSettings *settings, const SettingsRequest *request,
                    GPtrArray *proof)
{
    FOR_EACH (const Pair, applied, request->applied)
        if (!pairs_get(settings->overrides, applied->name))
            prove_value(settings, request, applied, proof);
    /* Where this variant leaves a factor's setting alone, its default is under test. */
    FOR_EACH (const char, name, request->varied)
        if (!pairs_get(request->applied, name) && !pairs_get(settings->overrides, name))
            note_limited_default(settings, name, proof);
    FOR_EACH (const Pair, override, settings->overrides)
        prove_override(settings, request, override, proof);
}
