#include "target/software.h"

#include "base/asset.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "config/workload_command.h"

#define DEBIAN_VERSIONS "/usr/lib/postgresql"
#define PG_CONFIG_SECONDS 60
#define READ_SECONDS 600
#define SHA256_DIGITS 64
#define MOST_NAMES_SHOWN 5

/* These patterns match the text before the path of a file that a command or a script runs. */
#define COMMAND_START "(?:(?<!\\\\\\n)^|[;&|(`])\\s*(?:\\.\\s)?"
#define RUNNER                                                                                     \
    "(?<![\\w.-])(?:exec|sudo|then|else|do|source|(?:ba|da|z)?sh|python[\\d.]*|perl)\\s+(?:-\\w+"  \
    "\\s+)*"
#define PSQL_FILE "\\bpsql\\b[^;&|\\n]*(?:\\s-\\w*f|--file=?|<)\\s*"
#define IN_SCRIPT "(?:\\\\shell|\\\\setshell\\s+\\w+|\\b(?i:load))\\s+"
#define RUN_PATH_PATTERN                                                                           \
    "(?:" COMMAND_START "|" RUNNER "|" PSQL_FILE "|" IN_SCRIPT                                     \
    ")(?=[\"']?(~|\\$HOME|\\$\\{HOME\\})?(/[\\w./+@-]+))"

/* A script that the command writes itself is part of the command's text. */
static void add_run_paths(GPtrArray *files, const char *command)
{
    g_autoptr(GRegex) regex =
        g_regex_new(RUN_PATH_PATTERN, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *home = g_match_info_fetch(match, 1);
        g_autofree char *path = g_match_info_fetch(match, 2);
        g_autofree char *written = g_strdup_printf("(>|\\s-o)\\s*\\S*\\Q%s\\E(?![\\w.-])", path);
        if (!g_regex_match_simple(written, command, G_REGEX_RAW, 0))
            strings_add(files, "%s%s", *home ? "~" : "", path);
    }
}

/* A relative path is that of a file which labrun brings, and hashes with the matrix. */
static void add_programs(GPtrArray *files, const char *text)
{
    add_run_paths(files, text);
    g_autoptr(GPtrArray) programs = command_programs(text);
    FOR_EACH (const char, program, programs) {
        g_autofree char *argument = g_strconcat("program:", program, NULL);
        if (g_path_is_absolute(program) || !strchr(program, '/'))
            strings_add_once(files, argument);
    }
}

static void add_command_files(GPtrArray *files, const CommandWorkload *command)
{
    add_programs(files, command->text);
    add_programs(files, command->setup ?: "");
    FOR_EACH (const CommandFile, file, command->files) {
        g_autofree char *script = command_file_script(file);
        add_programs(files, script ?: "");
    }
}

static void add_workload_files(GPtrArray *files, const Workload *workload)
{
    if (workload->command)
        add_command_files(files, workload->command);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        add_run_paths(files, workload->hooks[hook] ?: "");
    FOR_EACH (const Script, script, workload->scripts)
        add_run_paths(files, script->text ?: "");
    if (workload->setup)
        FOR_EACH (const char, library, workload->setup->libraries)
            strings_add_once(files, library);
}

static void add_preloaded(GPtrArray *files, const GPtrArray *settings)
{
    FOR_EACH (const Pair, setting, settings) {
        if (!g_str_has_suffix(setting->name, "_preload_libraries"))
            continue;
        g_auto(GStrv) names = g_regex_split_simple("\\s*[,\"]\\s*", setting->value, G_REGEX_RAW, 0);
        for (char **name = names; *name; name++)
            if (**name)
                strings_add_once(files, *name);
    }
}

static char *list_software(Shell *shell, const char *what, const GPtrArray *arguments,
                           GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/target/list-software.sh"), "sh", what,
                    NULL);
    FOR_EACH (const char, argument, arguments)
        strings_add_all(argv, argument, NULL);
    const RemoteCommand command = {.argv = argv_of(argv)};
    return shell_read(shell, "identifying the software", &command, READ_SECONDS, error);
}

/* Files that share a name get one joint checksum. */
static GPtrArray *parse_checksums(const char *answer)
{
    GPtrArray *software = pairs_new();
    g_auto(GStrv) halves = g_strsplit(answer, "\n\n", 2);
    if (g_strv_length(halves) < 2)
        return software;
    g_auto(GStrv) names = g_strsplit(halves[0], "\n", -1);
    g_auto(GStrv) lines = g_strsplit(halves[1], "\n", -1);
    for (size_t i = 0; names[i] && lines[i]; i++) {
        /* sha256sum puts a backslash first where it has escaped the path. */
        g_autofree char *sha256 = g_strndup(lines[i] + (*lines[i] == '\\'), SHA256_DIGITS);
        const char *others = pairs_get(software, names[i]);
        g_autoptr(Digest) digest = digest_new();
        digest_add(digest, others);
        digest_add(digest, sha256);
        g_autofree char *joint = digest_sha256(digest);
        pairs_set(software, names[i], others ? joint : sha256);
    }
    return software;
}

GPtrArray *software_read(Shell *shell, const PgPaths *paths, const Variant *variant, GError **error)
{
    const GPtrArray *settings = variant->applied.postgres;
    g_autofree char *own_pgbench = path_join(paths->bindir, "pgbench");
    g_autoptr(GPtrArray) arguments = list_new(g_free);
    strings_add_all(arguments, paths->bindir, paths->pgbench ?: own_pgbench, NULL);
    strings_add(arguments, "%s:%s", pairs_get(settings, "dynamic_library_path") ?: "",
                pairs_get(settings, "extension_control_path") ?: "");
    add_preloaded(arguments, settings);
    if (variant->applied.pooler)
        strings_add_all(arguments, "--pooler", NULL);
    FOR_EACH (const Workload, workload, variant->workloads)
        add_workload_files(arguments, workload);

    /* Unchanged files are not read again, so the list is cheap enough to check after every trial.
     */
    g_autofree char *stamps = list_software(shell, "stamps", arguments, error);
    if (!stamps)
        return NULL;
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, stamps);
    g_autofree char *key = digest_key(digest, "software");
    g_autofree char *checksums = cache_recall(key);
    if (!checksums) {
        checksums = list_software(shell, "checksums", arguments, error);
        if (!checksums)
            return NULL;
        cache_remember(key, checksums);
    }
    return parse_checksums(checksums);
}

bool software_check_unchanged(Shell *shell, const System *system, const Variant *variant,
                              GError **error)
{
    if (!system->software)
        return true;
    g_autoptr(GPtrArray) now = software_read(shell, &system->paths, variant, error);
    if (!now)
        return false;
    g_autofree char *changes = software_changes(system->software, now);
    return !changes ||
           fail(error, ERROR_NOT_READY,
                "the software of the variant %s is not what the campaign began with: %s" HINT
                "trials of two experiments must not be mixed. Restore that software, "
                "or start anew",
                variant->name, changes);
}

SoftwareKind software_kind(const char *name)
{
    if (g_path_is_absolute(name))
        return SOFTWARE_NAMED;
    return g_str_has_suffix(name, ")") ? SOFTWARE_LINKED : SOFTWARE_INSTALLED;
}

static void add_clause(GPtrArray *clauses, GPtrArray *names, const char *of_one,
                       const char *of_many)
{
    const unsigned count = names->len;
    if (count == 0)
        return;
    g_autofree char *last = count > MOST_NAMES_SHOWN
                                ? g_strdup_printf("%u more", count - (MOST_NAMES_SHOWN - 1))
                                : g_strdup(names->pdata[count - 1]);
    g_ptr_array_set_size(names, (int)MIN(count, MOST_NAMES_SHOWN) - 1);
    g_autofree char *first = strings_join(names, ", ");
    strings_add(clauses, "%s%s%s %s", first, count > 1 ? " and " : "", last,
                count > 1 ? of_many : of_one);
}

char *software_changes(const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    FOR_EACH (const Pair, file, before) {
        const char *sha256 = pairs_get(after, file->name);
        /* The two programs come first, since most of the list differs after an upgrade. */
        const bool is_program = streq(file->name, "postgres") || streq(file->name, "pgbench");
        if (!streq(sha256, file->value))
            g_ptr_array_insert(sha256 ? changed : gone, is_program ? 0 : -1, file->name);
    }
    FOR_EACH (const Pair, file, after)
        if (!pairs_get(before, file->name))
            g_ptr_array_add(added, file->name);

    g_autoptr(GPtrArray) clauses = list_new(g_free);
    add_clause(clauses, changed, "has changed", "have changed");
    add_clause(clauses, gone, "is gone", "are gone");
    add_clause(clauses, added, "is new", "are new");
    return clauses->len > 0 ? strings_join(clauses, "; ") : NULL;
}

static bool has_server(const char *bindir)
{
    g_autofree char *path = path_join(bindir, "postgres");
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static char *newest_of_debian(void)
{
    g_autoptr(GPtrArray) versions = folder_list(DEBIAN_VERSIONS);
    const char *newest = NULL;
    FOR_EACH (const char, version, versions) {
        g_autofree char *bindir = path_join(DEBIAN_VERSIONS, version, "bin");
        if (has_server(bindir) && (!newest || strverscmp(version, newest) > 0))
            newest = version;
    }
    return newest ? path_join(DEBIAN_VERSIONS, newest, "bin") : NULL;
}

char *controller_bindir(GError **error)
{
    g_autofree char *bindir = newest_of_debian()
                                  ?: process_read(&(Command){.argv = ARGV("pg_config", "--bindir")},
                                                  PG_CONFIG_SECONDS, NULL);
    if (bindir && has_server(g_strchomp(bindir)))
        return g_steal_pointer(&bindir);
    error_set(error, ERROR_NOT_READY,
              "this machine has no PostgreSQL server, in " DEBIAN_VERSIONS
              " or where pg_config says" HINT
              "install one (on Debian, the package postgresql), or name its programs' folder with "
              "--set bindir=DIR");
    return NULL;
}

char *controller_bindir_of(int version)
{
    g_autofree char *bindir = g_strdup_printf(DEBIAN_VERSIONS "/%d/bin", version);
    return has_server(bindir) ? g_steal_pointer(&bindir) : NULL;
}
