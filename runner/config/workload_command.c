#include "config/workload_command.h"

#include <glib/gstdio.h>
#include <math.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "config/workload_kind.h"

#define USUAL_DURATION_SECONDS 10
#define USUAL_SLACK_SECONDS 3600
#define LONGEST_SECONDS (30 * 86400)
/* The files are held in memory, and copied for every run. */
#define LARGEST_FILE_BYTES (64 * MIB)

#define HERE "./"
/* A path such as ./drive.sh, unless output is redirected to it. */
#define RELATIVE_PATH "(?:>\\s*\\S+)|(?<![^\\s;&|(`'\"=<])(\\./[\\w+@-][\\w./+@-]*)"
#define FILE_NAME "^[^/.][^/]*(?:/[^/.][^/]*)*\\z"

/* A program follows the start of a command, any assignments, and any words that only wrap it. */
#define STATEMENT_START "(?:(?<!\\\\\\n)^|[;&|(`{])\\s*"
#define ASSIGNMENT "\\w+=\\S*\\s+"
#define WRAPPER                                                                                    \
    "(?:if|then|else|while|do|exec|command|env|time|timeout|nice|ionice|chrt|taskset|numactl|"     \
    "stdbuf|setsid|nohup)\\s+(?:[-\\d$]\\S*\\s+)*"
#define PROGRAM                                                                                    \
    STATEMENT_START "(?:" ASSIGNMENT "|" WRAPPER ")*+([A-Za-z_./][\\w./+@-]*+)(?=[\\s;&|)`<>]|$)"

/* Returns what the pattern's first group holds in each match, without repeats. */
static GPtrArray *all_matches(const char *pattern, const char *text)
{
    GPtrArray *found = list_new(g_free);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        if (group && *group)
            strings_add_once(found, group);
    }
    return found;
}

GPtrArray *command_programs(const char *text)
{
    return all_matches(PROGRAM, text);
}

char *command_file_script(const CommandFile *file)
{
    size_t length;
    const char *data = g_bytes_get_data(file->contents, &length);
    return length > 2 && memcmp(data, "#!", 2) == 0 ? g_strndup(data, length) : NULL;
}

static void file_free(CommandFile *file)
{
    g_free(file->name);
    g_bytes_unref(file->contents);
    g_free(file->sha256);
    g_free(file);
}

/* Neither the kernel nor a shell can run a script with a byte order mark or CRLF. */
static GBytes *read_contents(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > LARGEST_FILE_BYTES) {
        error_set(error, ERROR_INPUT,
                  "%s is larger than %s" HINT
                  "load data with `setup`, or put the file on the target and give its whole path",
                  path, format_size(LARGEST_FILE_BYTES).text);
        return NULL;
    }
    char *data;
    size_t length;
    if (!g_file_get_contents(path, &data, &length, error))
        return NULL;
    g_autoptr(GBytes) contents = g_bytes_new_take(data, length);
    const bool is_script = g_str_has_suffix(path, ".sh") || g_str_has_prefix(data, "#!");
    if (!g_str_has_prefix(data, "\xef\xbb\xbf#!") &&
        !(is_script && (data[strcspn(data, "\r\n")] == '\r' || !g_ascii_isprint(*data))))
        return g_steal_pointer(&contents);
    char *text = file_read_text(path, error);
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

static bool has_file(const CommandWorkload *command, const char *name)
{
    FOR_EACH (const CommandFile, file, command->files)
        if (streq(file->name, name))
            return true;
    return false;
}

static void add_file(Fields *fields, CommandWorkload *command, const char *name, Node *entry)
{
    if (!value_is_text(fields, entry, "files"))
        return;
    if (!g_regex_match_simple(FILE_NAME, name, 0, 0)) {
        error_set_at(fields_error(fields), entry->at,
                     "files: \"%s\" cannot name a file in the command's folder" HINT
                     "write a relative path in which no part starts with a dot",
                     name);
        return;
    }
    /* A word without a slash would be looked up as the name of a script of pgbench's. */
    if (!strchr(entry->text, '/')) {
        g_autofree char *bare = entry->text;
        entry->text = g_strconcat(HERE, bare, NULL);
    }
    g_autofree char *path = value_file(fields, entry, FILE_SCRIPT);
    g_autoptr(GError) error = NULL;
    GBytes *contents = path ? read_contents(path, &error) : NULL;
    if (error)
        error_set_at(fields_error(fields), entry->at, "%s", error->message);
    if (!contents)
        return;
    const CommandFile file = {g_strdup(name), contents,
                              g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents)};
    g_ptr_array_add(command->files, g_memdup2(&file, sizeof file));
}

/* The copies that are saved with the results may get other names, so a list becomes a map. */
static void make_map_of_names(Fields *fields, Node *files)
{
    g_autoptr(Node) listed = node_copy(files);
    g_autoptr(GPtrArray) items = node_items(listed);
    files->kind = NODE_MAP;
    g_clear_pointer(&files->text, g_free);
    g_ptr_array_set_size(files->children, 0);
    FOR_EACH (const Node, item, items) {
        if (!value_is_text(fields, item, "files"))
            continue;
        g_autofree char *name = g_path_get_basename(item->text);
        if (node_get(files, name))
            error_set_at(fields_error(fields), item->at,
                         "files: two files are named %s" HINT
                         "give each its own name, as in files: {other-%s: %s}",
                         name, name, item->text);
        node_set(files, name, node_new_text(item->text, item->at));
    }
}

/* Each such file is noted in `files` as ./NAME, so that it is saved with the matrix. */
static void add_mentioned_files(Fields *fields, CommandWorkload *command, const char *text,
                                Position at)
{
    g_autofree char *folder = position_folder(at);
    g_autoptr(GPtrArray) paths = all_matches(RELATIVE_PATH, text);
    FOR_EACH (const char, relative, paths) {
        const char *name = relative + strlen(HERE);
        if (has_file(command, name))
            continue;
        g_autofree char *path = path_join(folder, name);
        Node *entry = node_get(node_get(fields->map, "files"), relative);
        if (!entry && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            if (!node_get(fields->map, "files"))
                node_set(fields->map, "files", node_new(NODE_MAP, at));
            entry = node_new_text(relative, at);
            node_set(node_get(fields->map, "files"), relative, entry);
        }
        if (entry)
            add_file(fields, command, name, entry);
    }

    /* The folder is new, so the first program cannot be in it unless it was brought there. */
    g_autoptr(GPtrArray) first = all_matches("\\A\\s*(\\.\\.?/[\\w./+@-]+)", text);
    FOR_EACH (const char, path, first)
        if (!has_file(command, path + strlen(HERE)))
            error_set_at(fields_error(fields), at,
                         "the command's folder on the target will have no program %s" HINT
                         "put it beside the matrix or list it under `files`, and run it as ./NAME",
                         path);
}

/* Levels share one `files`, so an entry ./NAME counts only for a command that mentions it. */
static void read_files(Fields *fields, CommandWorkload *command)
{
    Node *files = field_any(fields, "files");
    if (files && files->kind != NODE_MAP)
        make_map_of_names(fields, files);
    if (files)
        FOR_EACH (Node, entry, files->children)
            if (!g_str_has_prefix(entry->key, HERE))
                add_file(fields, command, entry->key, entry);
    if (command->text)
        add_mentioned_files(fields, command, command->text, command->at);
    if (command->setup)
        add_mentioned_files(fields, command, command->setup, command->setup_at);
}

static bool mentions(const CommandWorkload *command, const char *word)
{
    FOR_EACH (const CommandFile, file, command->files) {
        size_t length;
        const void *data = g_bytes_get_data(file->contents, &length);
        if (length > 0 && memmem(data, length, word, strlen(word)))
            return true;
    }
    return command->text && strstr(command->text, word);
}

static const Node *field_whole_seconds(Fields *fields, const char *key, int least, int *value)
{
    double seconds;
    const Node *node = field_duration(fields, key, &seconds);
    if (!node)
        return NULL;
    if (seconds >= least && seconds <= LONGEST_SECONDS && seconds == round(seconds)) {
        *value = (int)seconds;
        return node;
    }
    error_set_at(fields_error(fields), node->at,
                 "%s: a command cannot be given %s" HINT "give whole seconds, from %ds to 30 days",
                 key, node->text, least);
    return NULL;
}

static void read_times(Fields *fields, Workload *workload)
{
    CommandWorkload *command = workload->command;
    command->is_timed = mentions(command, "LABRUN_DURATION");
    workload->duration_seconds = command->is_timed ? USUAL_DURATION_SECONDS : 0;
    if (field_whole_seconds(fields, "duration", 1, &workload->duration_seconds) &&
        !command->is_timed)
        pairs_set(command->unused, "duration", "LABRUN_DURATION");

    const Node *warmup = field_whole_seconds(fields, "warmup", 0, &workload->warmup_seconds);
    if (warmup && workload->cache == CACHE_COLD && workload->warmup_seconds > 0)
        error_set_at(fields_error(fields), warmup->at,
                     "a warmup would undo `cache: cold`" HINT "remove it, or make it 0s");

    const int longest = MAX(workload->duration_seconds, workload->warmup_seconds);
    command->timeout_seconds = longest + USUAL_SLACK_SECONDS;
    const Node *timeout = field_whole_seconds(fields, "timeout", 1, &command->timeout_seconds);
    if (timeout && command->is_timed && command->timeout_seconds <= longest)
        error_set_at(fields_error(fields), timeout->at,
                     "the timeout would end a run of %d s early" HINT "raise it, or remove it",
                     longest);
}

static Position read_shell_text(Fields *fields, const char *key, char **text)
{
    const Node *node = field_text(fields, key, text);
    if (node && (*text)[strspn(*text, " \t\n")] == '\0')
        error_set_at(fields_error(fields), node->at, "%s is empty" HINT "write a shell command",
                     key);
    return node ? node->at : (Position){0};
}

static void read_keys(Fields *fields, Workload *workload)
{
    CommandWorkload *command = workload->command = g_new0(CommandWorkload, 1);
    command->files = list_new(file_free);
    command->unused = pairs_new();
    command->at = read_shell_text(fields, "command", &command->text);
    command->setup_at = read_shell_text(fields, "setup_command", &command->setup);
    command->patterns = metric_patterns_read(fields, workload->metrics);
    read_files(fields, command);
    if (field_counts(fields, "clients", (Range){1, 100000}, workload->clients) &&
        !mentions(command, "LABRUN_CLIENTS"))
        pairs_set(command->unused, "clients", "LABRUN_CLIENTS");
    read_times(fields, workload);

    const MetricPattern *first = command->patterns->len > 0 ? command->patterns->pdata[0] : NULL;
    workload->metric = first ? first->kind : metric_kind(METRIC_TPS);
    /* A setup command that names pgbench is most likely `pgbench --initialize`. */
    workload->uses_pgbench_tables =
        mentions(command, "pgbench") && !(command->setup && strstr(command->setup, "pgbench "));
}

static bool reads_metric(const CommandWorkload *command, const char *name)
{
    FOR_EACH (const MetricPattern, pattern, command->patterns)
        if (streq(pattern->kind->name, name))
            return true;
    return false;
}

void command_check_metric(Fields *fields, const Node *name, const Workload *workload)
{
    const char *judged = workload->metric->name;
    const bool is_per_transaction = metric_kind(judged) && g_str_has_suffix(judged, "_per_tx");
    const char *needed = is_per_transaction ? METRIC_TRANSACTIONS : judged;
    if (metric_comes_from_driver(needed) && !reads_metric(workload->command, needed))
        error_set_at(fields_error(fields), name->at,
                     "the workload %s cannot be judged by %s, since its `metrics` have no %s" HINT
                     "add a pattern for %s, or judge that workload by another metric",
                     workload->name, judged, needed, needed);
}

static void clear(Workload *workload)
{
    CommandWorkload *command = workload->command;
    g_free(command->text);
    g_free(command->setup);
    g_ptr_array_unref(command->files);
    g_ptr_array_unref(command->patterns);
    g_ptr_array_unref(command->unused);
    g_free(command);
}

static bool may_write(const Workload *workload G_GNUC_UNUSED)
{
    return true;
}

static void digest_add_files(Digest *digest, const GPtrArray *files)
{
    digest_add_integer(digest, files->len);
    FOR_EACH (const CommandFile, file, files) {
        digest_add(digest, file->name);
        digest_add(digest, file->sha256);
    }
}

void digest_add_setup_command(Digest *digest, const CommandWorkload *command)
{
    digest_add(digest, command->setup);
    digest_add_files(digest, command->files);
}

static void digest_add_command(Digest *digest, const CommandWorkload *command)
{
    digest_add(digest, command->text);
    digest_add_files(digest, command->files);
    FOR_EACH (const MetricPattern, pattern, command->patterns) {
        digest_add(digest, pattern->kind->name);
        digest_add(digest, pattern->kind->unit);
        digest_add_integer(digest, pattern->kind->better);
        digest_add(digest, g_regex_get_pattern(pattern->regex));
        digest_add_integer(digest, pattern->take);
    }
}

static void digest_add_keys(Digest *digest, const Workload *workload)
{
    digest_add_shared_keys(digest, workload);
    digest_add_command(digest, workload->command);
    digest_add(digest, workload->command->setup);
    digest_add_integer(digest, workload->duration_seconds);
    digest_add_integer(digest, workload->warmup_seconds);
}

/* A command may hold a password, so it is known by its first program and a hash. */
static void describe_text(GPtrArray *conditions, const char *key, const char *text, Digest *digest)
{
    g_autoptr(GPtrArray) programs = command_programs(text);
    g_autofree char *program = g_path_get_basename(programs->len > 0 ? programs->pdata[0] : "sh");
    g_autofree char *hash_name = g_strconcat(key, "_sha256", NULL);
    pairs_set(conditions, key, program);
    conditions_set_digest(conditions, hash_name, digest);
}

static void describe(const Workload *workload, GPtrArray *conditions)
{
    const CommandWorkload *command = workload->command;
    g_autoptr(Digest) digest = digest_new();
    digest_add_command(digest, command);
    describe_text(conditions, "command", command->text ?: "", digest);
    if (command->setup) {
        g_autoptr(Digest) of_setup = digest_new();
        digest_add_setup_command(of_setup, command);
        describe_text(conditions, "loader", command->setup, of_setup);
    }
    g_autofree char *duration = g_strdup_printf("%d s", workload->duration_seconds);
    g_autofree char *warmup = g_strdup_printf("%d s", workload->warmup_seconds);
    if (command->is_timed)
        pairs_set(conditions, "duration", duration);
    pairs_set(conditions, "warmup",
              command->is_timed || workload->warmup_seconds == 0 ? warmup : "one run");
}

const WorkloadKeys command_keys = {
    .key = "command",
    .has_client = true,
    .read = read_keys,
    .clear = clear,
    .may_write = may_write,
    .digest = digest_add_keys,
    .describe = describe,
};
