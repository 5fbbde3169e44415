#include "postgres/precheck.h"

#include "base/file.h"
#include "base/message.h"
#include "base/secret.h"
#include "base/text.h"
#include "config/script_text.h"
#include "postgres/versions.h"

#define ASK_SECONDS 20
#define MOST_SETTINGS_AT_ONCE 500 /* so that they fit on a command line */

/* A setting of the matrix's, and the first variant that has it. */
typedef struct {
    const Pair *pair;
    const Variant *variant;
} Asked;

typedef struct {
    Shell *shell; /* NULL for the controller */
    const char *bindir;
} Programs;

/*
 * What the program printed if it ended with 1, as both do for bad input. Any other failure says
 * nothing of the input, and is left to preparation.
 */
static char *complaint_of(Programs programs, const char *name, const char *const *arguments,
                          const char *input)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "env", "LC_ALL=C", "PG_COLOR=never", NULL);
    g_ptr_array_add(argv, path_join(programs.bindir, name));
    for (; *arguments; arguments++)
        strings_add_all(argv, *arguments, NULL);

    g_autoptr(GBytes) bytes = input ? g_bytes_new_static(input, strlen(input)) : NULL;
    g_autoptr(Process) process =
        programs.shell ? shell_start(programs.shell,
                                     &(RemoteCommand){.argv = argv_of(argv), .input = bytes}, NULL)
                       : process_start(&(Command){.argv = argv_of(argv), .input = bytes}, NULL);
    g_auto(Output) output = {0};
    const bool refused = process && process_finish(process, name, ASK_SECONDS, &output, NULL) &&
                         output.exit_code == 1;
    return refused ? secrets_hide(output.err) : NULL;
}

/* With -C, the server checks its arguments, prints the setting `shown`, and needs no cluster. */
static char *server_complaint(Programs programs, const char *shown, const Asked *settings,
                              unsigned count)
{
    g_autoptr(GPtrArray) arguments = list_new(g_free);
    strings_add_all(arguments, "-C", shown, "-D", "/", "--config_file=/dev/null",
                    "--log_line_prefix=", NULL);
    for (unsigned i = 0; i < count; i++)
        strings_add(arguments, "--%s=%s", settings[i].pair->name, settings[i].pair->value);
    return complaint_of(programs, "postgres", argv_of(arguments), NULL);
}

static Position position_of(const Asked *asked)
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

static void refuse_name(const Asked *asked, Mistakes *mistakes)
{
    g_autofree char *hint = hint_for_lacking(asked->pair->name);
    mistakes_set_variant(mistakes, asked->variant->name);
    error_set_at(mistakes_next(mistakes), position_of(asked),
                 "the server of %s lacks this setting: %s" HINT "%s", asked->variant->name,
                 asked->pair->name, hint);
    mistakes_set_variant(mistakes, NULL);
}

/* `complaint` is the server's own, or empty. */
static void refuse_value(const Asked *asked, const char *complaint, const char *hint,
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
 * fails alone is blamed, since the list mixes those of several variants.
 */
static void ask_server(Programs programs, const Asked *settings, unsigned count, Mistakes *mistakes)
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

/* The settings of these variants, once for each value and place. */
static GArray *settings_of(const GPtrArray *variants)
{
    GArray *settings = g_array_new(false, false, sizeof(Asked));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const Variant, variant, variants) {
        FOR_EACH (const Pair, pair, variant->asked->postgres) {
            const Asked asked = {pair, variant};
            const Position at = position_of(&asked);
            if (g_hash_table_add(seen, g_strdup_printf("%s:%d %d %s=%s", at.file, at.line,
                                                       variant->packaged_version, pair->name,
                                                       pair->value)))
                g_array_append_val(settings, asked);
        }
    }
    return settings;
}

static void check_installed_settings(Programs programs, const GPtrArray *variants,
                                     Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(variants);
    if (settings->len == 0)
        return;
    g_autofree char *of_no_setting = server_complaint(programs, "port", NULL, 0);
    if (!of_no_setting)
        ask_server(programs, &g_array_index(settings, Asked, 0), settings->len, mistakes);
}

/* pgbench parses a script as it meets the option, and ends at the next one, before it connects. */
static char *pgbench_complaint(Programs programs, const char *text)
{
    return complaint_of(programs, "pgbench", ARGV("--file=-", "--builtin=list"), text);
}

/* pgbench calls the script "-", as in `-:3: invalid command` or `in script "-"`. */
static void refuse_script(const Script *script, const char *complaint, Mistakes *mistakes)
{
    g_autoptr(GRegex) place = g_regex_new("\\A[^\\n]*?-:(\\d{1,9}): ", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *line =
        g_regex_match(place, complaint, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    g_autofree char *cause = g_regex_replace_literal(place, complaint, -1, 0, "", 0, NULL);
    g_autoptr(GString) named = g_string_new(cause);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", script->path);
    g_string_replace(named, "\"-\"", quoted, line ? 0 : 1);

    GError **error = mistakes_next(mistakes);
    error_set_at(error, (Position){script->path, (int)g_ascii_strtoll(line ?: "0", NULL, 10)},
                 "pgbench cannot read this script");
    error_quote(error, named->str);
    error_append(error,
                 HINT "correct it; pgbench's manual has the syntax under \"Custom Scripts\"");
}

/* The user's own, each file once. */
static GPtrArray *scripts_of(const Matrix *matrix)
{
    GPtrArray *scripts = g_ptr_array_new();
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH (Script, script, workload->scripts)
            if (script->text && g_hash_table_add(paths, script->path))
                g_ptr_array_add(scripts, script);
    return scripts;
}

static void ask_pgbench(Programs programs, const Script *script, Mistakes *mistakes)
{
    g_autofree char *complaint =
        mistakes_overflow(mistakes) ? NULL : pgbench_complaint(programs, script->text);
    g_autofree char *of_any_script = complaint ? pgbench_complaint(programs, "SELECT 1;") : NULL;
    if (complaint && !of_any_script)
        refuse_script(script, complaint, mistakes);
}

/* NULL where its server is not installed yet. */
static const char *bindir_of(const Variant *variant, const char *usual)
{
    return variant->asked->build ? NULL : variant->asked->bindir ?: usual;
}

void precheck_installed(const Plan *plan, Shell *shell, const char *bindir, Mistakes *mistakes)
{
    g_autoptr(GPtrArray) folders = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        if (bindir_of(variant, bindir))
            strings_add_once(folders, bindir_of(variant, bindir));
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) variants = g_ptr_array_new();
        FOR_EACH (Variant, variant, plan->variants)
            if (streq(bindir_of(variant, bindir), folder))
                g_ptr_array_add(variants, variant);
        check_installed_settings((Programs){shell, folder}, variants, mistakes);
    }

    const char *of_baseline =
        plan->variants->len > 0 ? bindir_of(plan->variants->pdata[0], bindir) : NULL;
    g_autoptr(GPtrArray) scripts = scripts_of(plan->matrix);
    FOR_EACH (const Script, script, scripts)
        if (of_baseline)
            ask_pgbench((Programs){shell, of_baseline}, script, mistakes);
}

/* 0 where labrun cannot know what the variant's programs take. */
static int known_version(const Variant *variant)
{
    return variant->packaged_version <= NEWEST_KNOWN_VERSION ? variant->packaged_version : 0;
}

static void check_packaged_setting(const Asked *asked, GPtrArray *unheard_of, Mistakes *mistakes)
{
    const char *name = asked->pair->name;
    const int version = known_version(asked->variant);
    if (!version || strchr(name, '.')) /* an extension's, or the user's own */
        return;
    if (version_has_setting(version, name)) {
        g_autofree char *hint = setting_value_flaw(name, asked->pair->value);
        if (hint)
            refuse_value(asked, "", hint, mistakes);
        return;
    }
    /* Minor releases add settings too, so a name like no other may be real. */
    g_autofree char *closest = closest_setting(name);
    if (closest)
        refuse_name(asked, mistakes);
    else
        strings_add_once(unheard_of, name);
}

static bool check_meta_commands(const Script *script, int version, Mistakes *mistakes)
{
    const unsigned before = mistakes_count(mistakes);
    g_autoptr(GPtrArray) commands = script_meta_commands(script->text);
    FOR_EACH (const ScriptName, command, commands)
        if (!version_has_meta_command(version, command->name))
            error_set_at(mistakes_next(mistakes), (Position){script->path, command->line},
                         "pgbench %d has no command \\%s" HINT "%s", version, command->name,
                         streq(command->name, "setrandom")
                             ? "write \\set NAME random(LEAST, MOST)"
                             : "its manual lists the commands under \"Custom Scripts\"");
    return mistakes_count(mistakes) == before;
}

static int pgbench_version(const char *bindir)
{
    g_autofree char *path = path_join(bindir, "pgbench");
    g_autofree char *answer =
        process_read(&(Command){.argv = ARGV(path, "--version")}, ASK_SECONDS, NULL);
    return answer ? (int)g_ascii_strtoll(answer + strcspn(answer, G_CSET_DIGITS), NULL, 10) : 0;
}

static void check_packaged_scripts(const Plan *plan, const char *bindir, Mistakes *mistakes)
{
    const int version = plan->variants->len > 0 ? known_version(plan->variants->pdata[0]) : 0;
    g_autoptr(GPtrArray) scripts = scripts_of(plan->matrix);
    if (!version || scripts->len == 0)
        return;
    const bool may_ask = bindir && pgbench_version(bindir) >= version;
    FOR_EACH (const Script, script, scripts)
        if (check_meta_commands(script, version, mistakes) && may_ask)
            ask_pgbench((Programs){.bindir = bindir}, script, mistakes);
}

void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes)
{
    g_autoptr(GArray) settings = settings_of(plan->variants);
    g_autoptr(GPtrArray) unheard_of = list_new(g_free);
    FOR_EACH_VALUE (const Asked, asked, settings)
        if (!mistakes_overflow(mistakes))
            check_packaged_setting(asked, unheard_of, mistakes);
    g_autofree char *names = strings_join(unheard_of, ", ");
    if (*names)
        say_warning("labrun knows no setting of PostgreSQL's named %s: unless a newer minor "
                    "release has added it, the server will refuse it before the first trial",
                    names);
    check_packaged_scripts(plan, bindir, mistakes);
}
