#include "postgres/settings_check.h"

#include "base/file.h"
#include "base/message.h"
#include "base/secret.h"
#include "base/text.h"
#include "postgres/server.h"
#include "postgres/versions.h"

/* This many settings fit on a command line. */
#define MOST_SETTINGS_AT_ONCE 500

/* A setting in the matrix, and the first variant that has it. */
typedef struct {
    const Pair *pair;
    const Variant *variant;
} AskedSetting;

char *programs_complaint(Programs programs, const char *name, const char *const *arguments,
                         const char *input)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "env", "LC_ALL=C", "PG_COLOR=never", END_OF_VARIABLES, NULL);
    g_ptr_array_add(argv, path_join(programs.bindir, name));
    for (; *arguments; arguments++)
        strings_add_all(argv, *arguments, NULL);

    g_autoptr(GBytes) bytes = input ? g_bytes_new_static(input, strlen(input)) : NULL;
    g_autoptr(Process) process =
        programs.shell ? shell_start(programs.shell,
                                     &(RemoteCommand){.argv = argv_of(argv), .input = bytes}, NULL)
                       : process_start(&(Command){.argv = argv_of(argv), .input = bytes}, NULL);
    g_auto(Output) output = {0};
    const bool refused = process &&
                         process_finish(process, name, PRECHECK_SECONDS, &output, NULL) &&
                         output.exit_code == 1;
    return refused ? secrets_hide(output.err) : NULL;
}

/* With -C, the server checks its arguments, prints the setting `shown`, and needs no cluster. */
static char *server_complaint(Programs programs, const char *shown, const AskedSetting *settings,
                              unsigned count)
{
    g_autoptr(GPtrArray) arguments = list_new(g_free);
    strings_add_all(arguments, "-C", shown, "-D", "/", "--config_file=/dev/null",
                    "--log_line_prefix=", NULL);
    for (unsigned i = 0; i < count; i++)
        strings_add(arguments, "--%s=%s", settings[i].pair->name, settings[i].pair->value);
    return programs_complaint(programs, "postgres", argv_of(arguments), NULL);
}

static Position position_of(const AskedSetting *asked)
{
    return node_get(node_get(asked->variant->source, "postgres"), asked->pair->name)->at;
}

static char *hint_for_lacking(const char *name)
{
    g_autofree char *versions = versions_with_setting(name);
    if (versions)
        return g_strdup_printf("%s exists %s; remove it, or choose the version with `bindir`, "
                               "`image` or `build` and set it only in the levels that have it",
                               name, versions);
    g_autofree char *closest = closest_setting(name);
    return closest && !streq(closest, name) ? g_strdup_printf("did you mean \"%s\"?", closest)
                                            : g_strdup("correct its name, or remove it");
}

static void refuse_name(const AskedSetting *asked, Mistakes *mistakes)
{
    g_autofree char *hint = hint_for_lacking(asked->pair->name);
    mistakes_set_variant(mistakes, asked->variant->name);
    error_set_at(mistakes_next(mistakes), position_of(asked),
                 "the server of %s lacks this setting: %s" HINT "%s", asked->variant->name,
                 asked->pair->name, hint);
    mistakes_set_variant(mistakes, NULL);
}

/* `complaint` holds the server's own words, and is empty if no server was asked. */
static void refuse_value(const AskedSetting *asked, const char *complaint, const char *hint,
                         Mistakes *mistakes)
{
    g_autofree char *value = secrets_hide_value(asked->pair->name, asked->pair->value);
    mistakes_set_variant(mistakes, asked->variant->name);
    GError **error = mistakes_next(mistakes);
    error_set_at(error, position_of(asked), "the server of %s refuses this setting: %s = %s",
                 asked->variant->name, asked->pair->name, value);
    error_quote(error, complaint);
    error_append(error, HINT "%s", hint);
    mistakes_set_variant(mistakes, NULL);
}

/*
 * The server stops at the first bad setting, so a list that fails is halved. Only a setting that
 * fails alone is reported, since the list mixes those of several variants.
 */
static void ask_server(Programs programs, const AskedSetting *settings, unsigned count,
                       Mistakes *mistakes)
{
    if (mistakes_overflow(mistakes))
        return;
    g_autofree char *complaint =
        count <= MOST_SETTINGS_AT_ONCE ? server_complaint(programs, "port", settings, count) : NULL;
    if (count > MOST_SETTINGS_AT_ONCE || (complaint && count > 1)) {
        ask_server(programs, settings, count / 2, mistakes);
        ask_server(programs, settings + count / 2, count - count / 2, mistakes);
        return;
    }
    if (!complaint)
        return;
    const char *name = settings->pair->name;
    g_autofree char *hint = setting_value_flaw(name, settings->pair->value);
    g_autofree char *unknown = server_complaint(programs, name, NULL, 0);
    if (unknown)
        refuse_name(settings, mistakes);
    else
        refuse_value(settings, complaint, hint ?: "correct its value", mistakes);
}

/* Lists the settings of these variants, once for each value and place. */
static GArray *settings_of(const GPtrArray *variants)
{
    GArray *settings = g_array_new(false, false, sizeof(AskedSetting));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const Variant, variant, variants) {
        FOR_EACH (const Pair, pair, variant->asked->postgres) {
            const AskedSetting asked = {pair, variant};
            const Position at = position_of(&asked);
            if (g_hash_table_add(seen, g_strdup_printf("%s:%d %d %s=%s", at.file, at.line,
                                                       variant->packaged_version, pair->name,
                                                       pair->value)))
                g_array_append_val(settings, asked);
        }
    }
    return settings;
}

void settings_check_installed(Programs programs, const GPtrArray *variants, Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(variants);
    if (settings->len == 0)
        return;
    /* A server that complains without any setting cannot judge them. */
    g_autofree char *of_no_setting = server_complaint(programs, "port", NULL, 0);
    if (!of_no_setting)
        ask_server(programs, &g_array_index(settings, AskedSetting, 0), settings->len, mistakes);
}

int known_packaged_version(const Variant *variant)
{
    return variant->packaged_version <= NEWEST_KNOWN_VERSION ? variant->packaged_version : 0;
}

static void check_packaged_setting(const AskedSetting *asked, GPtrArray *unknown_names,
                                   Mistakes *mistakes)
{
    const char *name = asked->pair->name;
    const int version = known_packaged_version(asked->variant);
    /* A name with a dot belongs to an extension or to the user. */
    if (!version || strchr(name, '.'))
        return;
    if (version_has_setting(version, name)) {
        g_autofree char *hint = setting_value_flaw(name, asked->pair->value);
        if (hint)
            refuse_value(asked, "", hint, mistakes);
        return;
    }
    /* Minor releases add settings too, so a name that resembles no known one may be real. */
    g_autofree char *closest = closest_setting(name);
    if (closest)
        refuse_name(asked, mistakes);
    else
        strings_add_once(unknown_names, name);
}

void settings_check_packaged(const GPtrArray *variants, Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(variants);
    g_autoptr(GPtrArray) unknown_names = list_new(g_free);
    FOR_EACH_VALUE (const AskedSetting, asked, settings)
        if (!mistakes_overflow(mistakes))
            check_packaged_setting(asked, unknown_names, mistakes);
    g_autofree char *names = strings_join(unknown_names, ", ");
    if (*names)
        say_warning("labrun knows no setting of PostgreSQL's named %s: unless a newer minor "
                    "release has added it, the server will refuse it before the first trial",
                    names);
}
