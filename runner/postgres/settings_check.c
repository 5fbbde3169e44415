#include "postgres/settings_check.h"

#include "base/file.h"
#include "base/message.h"
#include "base/secret.h"
#include "base/text.h"
#include "postgres/server.h"

/* This many settings fit on a command line. */
#define MOST_SETTINGS_AT_ONCE 500

/* A setting in the matrix, and the first variant that has it. */
typedef struct {
    const Pair *pair;
    const Variant *variant;
} AskedSetting;

/* Who is asked about settings. */
typedef struct {
    Programs programs;
    /* Whether these programs only stand in for an image's, whose minor release may be another. */
    bool is_twin;
    const SettingCatalog *remembered; /* what the image's own server has said, or NULL */
    GPtrArray *doubted;               /* the names that are lacking, but perhaps only here */
} Witness;

static bool run_program(Programs programs, const char *name, const char *const *arguments,
                        const char *input, Output *output)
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
    return process && process_finish(process, name, PRECHECK_SECONDS, output, NULL);
}

char *programs_complaint(Programs programs, const char *name, const char *const *arguments,
                         const char *input)
{
    g_auto(Output) output = {0};
    const bool refused =
        run_program(programs, name, arguments, input, &output) && output.exit_code == 1;
    return refused ? secrets_hide(output.err) : NULL;
}

static SettingCatalog *describe_server(Programs programs)
{
    g_auto(Output) output = {0};
    const bool ran = run_program(programs, "postgres", ARGV("--describe-config"), NULL, &output);
    return setting_catalog_parse_description(ran ? output.out : "");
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

static char *hint_for_lacking(const SettingCatalog *catalog, const char *name)
{
    const char *closest = setting_catalog_closest(catalog, name);
    if (closest)
        return g_strdup_printf("did you mean \"%s\"?", closest);
    const char *advice = "set it only in the levels whose version has it, or remove it";
    g_autofree char *related = setting_catalog_related(catalog, name);
    return related ? g_strdup_printf("the nearest that this server has: %s; write that, %s",
                                     related, advice)
                   : g_strdup_printf("correct its name, %s", advice);
}

static void refuse_name(const AskedSetting *asked, const SettingCatalog *catalog,
                        Mistakes *mistakes)
{
    g_autofree char *hint = hint_for_lacking(catalog, asked->pair->name);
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

/* A twin may lack what a minor release has added, and a text may name a locale or a file. */
static void judge_refused(const Witness *witness, const AskedSetting *asked, const char *complaint,
                          Mistakes *mistakes)
{
    const char *name = asked->pair->name;
    g_autoptr(SettingCatalog) described = describe_server(witness->programs);
    const SettingCatalog *catalog = witness->remembered ?: described;
    const char *type = setting_catalog_type(catalog, name);
    g_autofree char *unknown = server_complaint(witness->programs, name, NULL, 0);
    if (!unknown) {
        const bool is_number = streq(type, "integer") || streq(type, "real");
        if (!witness->is_twin || !streq(type, "string"))
            refuse_value(asked, complaint,
                         is_number ? "write a number in its range, with a unit such as MB or s if "
                                     "it takes one"
                                   : "correct its value, or remove it",
                         mistakes);
    } else if (witness->is_twin && !witness->remembered &&
               !setting_catalog_closest(catalog, name)) {
        strings_add_once(witness->doubted, name);
    } else if (!witness->is_twin || !type) {
        refuse_name(asked, catalog, mistakes);
    }
}

/*
 * The server stops at the first bad setting, so a list that fails is halved. Only a setting that
 * fails alone is reported, since the list mixes those of several variants.
 */
static void ask_about(const Witness *witness, const AskedSetting *settings, unsigned count,
                      Mistakes *mistakes)
{
    if (mistakes_overflow(mistakes))
        return;
    g_autofree char *complaint = count <= MOST_SETTINGS_AT_ONCE
                                     ? server_complaint(witness->programs, "port", settings, count)
                                     : NULL;
    if (count > MOST_SETTINGS_AT_ONCE || (complaint && count > 1)) {
        ask_about(witness, settings, count / 2, mistakes);
        ask_about(witness, settings + count / 2, count - count / 2, mistakes);
    } else if (complaint) {
        judge_refused(witness, settings, complaint, mistakes);
    }
}

/* Returns false if the server complains without any setting, and so cannot judge them. */
static bool ask_server(const Witness *witness, const GArray *settings, Mistakes *mistakes)
{
    g_autofree char *of_no_setting = server_complaint(witness->programs, "port", NULL, 0);
    if (!of_no_setting)
        ask_about(witness, &g_array_index(settings, AskedSetting, 0), settings->len, mistakes);
    return !of_no_setting;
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
            if (g_hash_table_add(seen, g_strdup_printf("%s:%d %s=%s", at.file, at.line, pair->name,
                                                       pair->value)))
                g_array_append_val(settings, asked);
        }
    }
    return settings;
}

void settings_check_installed(Programs programs, const GPtrArray *variants, Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(variants);
    if (settings->len > 0)
        ask_server(&(Witness){.programs = programs}, settings, mistakes);
}

/* pg_settings hides a few old names, so a name that is like none of its own may still be real. */
static void check_remembered(const Witness *witness, const AskedSetting *asked, Mistakes *mistakes)
{
    const SettingCatalog *catalog = witness->remembered;
    const char *name = asked->pair->name;
    if (setting_catalog_type(catalog, name)) {
        g_autofree char *hint = setting_catalog_value_flaw(catalog, name, asked->pair->value);
        if (hint)
            refuse_value(asked, "", hint, mistakes);
        return;
    }
    g_autofree char *related = setting_catalog_related(catalog, name);
    if (related || setting_catalog_closest(catalog, name))
        refuse_name(asked, catalog, mistakes);
    else
        strings_add_once(witness->doubted, name);
}

void settings_check_packaged(const char *twin, const SettingCatalog *remembered,
                             const GPtrArray *variants, Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(variants);
    /* A name with a dot belongs to an extension or to the user. */
    for (unsigned i = settings->len; i-- > 0;)
        if (strchr(g_array_index(settings, AskedSetting, i).pair->name, '.'))
            g_array_remove_index(settings, i);
    if (settings->len == 0)
        return;

    g_autoptr(GPtrArray) doubted = list_new(g_free);
    const Witness witness = {{.bindir = twin}, true, remembered, doubted};
    const bool was_asked = twin && ask_server(&witness, settings, mistakes);
    FOR_EACH_VALUE (const AskedSetting, asked, settings)
        if (!was_asked && remembered && !mistakes_overflow(mistakes))
            check_remembered(&witness, asked, mistakes);

    const int version = ((const Variant *)variants->pdata[0])->packaged_version;
    g_autofree char *names = strings_join(doubted, ", ");
    if (*names)
        say_warning("PostgreSQL %d seems to have no setting named %s: if so, the image's server "
                    "will refuse it before the first trial",
                    version, names);
    else if (!was_asked && !remembered)
        say("the image's PostgreSQL %d has never been asked for its settings, so they are checked "
            "only at its first start",
            version);
}
