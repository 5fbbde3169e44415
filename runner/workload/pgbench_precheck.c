/* Finds the scripts and options that pgbench will refuse, without a server. */
#include "workload/pgbench.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"

/* pgbench parses a script as it meets --file, and --builtin=list ends it before it connects. */
static char *pgbench_complaint(Programs programs, const char *text)
{
    return programs_complaint(programs, "pgbench", ARGV("--file=-", "--builtin=list"), text);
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
    error_append(error, HINT "%s",
                 strstr(script->text, "\\setrandom")
                     ? "in place of \\setrandom, write \\set NAME random(LEAST, MOST)"
                     : "correct it; pgbench's manual has the syntax under \"Custom Scripts\"");
}

static void ask_pgbench(Programs programs, const Script *script, Mistakes *mistakes)
{
    g_autofree char *complaint =
        mistakes_overflow(mistakes) ? NULL : pgbench_complaint(programs, script->text);
    g_autofree char *of_any_script = complaint ? pgbench_complaint(programs, "SELECT 1;") : NULL;
    if (complaint && !of_any_script)
        refuse_script(script, complaint, mistakes);
}

static int pgbench_version(const char *bindir)
{
    g_autofree char *path = path_join(bindir, "pgbench");
    g_autofree char *answer =
        process_read(&(Command){.argv = ARGV(path, "--version")}, PRECHECK_SECONDS, NULL);
    return answer ? (int)g_ascii_strtoll(answer + strcspn(answer, G_CSET_DIGITS), NULL, 10) : 0;
}

/* Lists the user's own scripts, each file once. */
static GPtrArray *scripts_of(const GPtrArray *workloads)
{
    GPtrArray *scripts = g_ptr_array_new();
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Workload, workload, workloads)
        FOR_EACH (Script, script, workload->scripts)
            if (script->text && g_hash_table_add(paths, script->path))
                g_ptr_array_add(scripts, script);
    return scripts;
}

/* pgbench checks an option and its value as it meets them, and --builtin=list ends it then. */
static void ask_about_option(Programs programs, const PgbenchOption *option, Mistakes *mistakes)
{
    g_autofree char *complaint =
        programs_complaint(programs, "pgbench", ARGV(option->text, "--builtin=list"), NULL);
    g_autofree char *of_any_option = complaint ? pgbench_complaint(programs, "SELECT 1;") : NULL;
    if (!complaint || of_any_option)
        return;
    GError **error = mistakes_next(mistakes);
    error_set_at(error, option->at, "%s: pgbench refuses %s", option->key, option->text);
    g_autofree char *cause = g_strndup(complaint, strcspn(complaint, "\n"));
    error_quote(error, cause);
    error_append(error,
                 HINT "see `pgbench --help` of the baseline, whose pgbench runs all variants");
}

/* Lists the workloads' options, each text once. */
static GPtrArray *options_of(const GPtrArray *workloads)
{
    GPtrArray *options = g_ptr_array_new();
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Workload, workload, workloads)
        FOR_EACH (PgbenchOption, option, workload->options)
            if (g_hash_table_add(texts, option->text))
                g_ptr_array_add(options, option);
    return options;
}

void pgbench_precheck(const GPtrArray *workloads, Programs programs, int packaged_version,
                      Mistakes *mistakes)
{
    g_autoptr(GPtrArray) scripts = scripts_of(workloads);
    g_autoptr(GPtrArray) options = options_of(workloads);
    if (scripts->len == 0 && options->len == 0)
        return;
    const int own_version =
        packaged_version && programs.bindir ? pgbench_version(programs.bindir) : 0;
    /* An older pgbench lacks syntax that the image's has, and a newer one may lack an option. */
    FOR_EACH (const Script, script, scripts)
        if (own_version >= packaged_version)
            ask_pgbench(programs, script, mistakes);
    FOR_EACH (const PgbenchOption, option, options)
        if (own_version == packaged_version)
            ask_about_option(programs, option, mistakes);
}

char *pgbench_precheck_sha256(const GPtrArray *workloads)
{
    g_autoptr(GPtrArray) scripts = scripts_of(workloads);
    g_autoptr(GPtrArray) options = options_of(workloads);
    g_autoptr(Digest) digest = digest_new();
    FOR_EACH (const Script, script, scripts)
        digest_add(digest, script->text);
    FOR_EACH (const PgbenchOption, option, options)
        digest_add(digest, option->text);
    return scripts->len + options->len > 0 ? digest_sha256(digest) : NULL;
}
