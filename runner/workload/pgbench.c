#include "workload/pgbench.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "base/workspace.h"
#include "postgres/environment.h"
#include "postgres/transfer.h"
#include "workload/pgbench_output.h"
#include "workload/sampling.h"

/* Deadlines allow for emulation on a busy machine; a dead target is noticed long before. */
#define SLACK_SECONDS 120.0
#define LOAD_SECONDS_PER_SCALE 60.0
#define SECONDS_PER_CONNECTION 1.0
/* Nothing tells how long a run by count takes, so it may go on while transactions finish. */
#define LONGEST_TRANSACTION_SECONDS 600.0
#define LONGEST_RUN_SECONDS (30 * 86400.0)

#define OBSERVED_HEADING "\n==> observed <==\n"
#define ULIMIT_BLOCK_BYTES 512

/* How pgbench's own lines start. Its errors also hold whatever the server and \shell print. */
#define PROGRESS_LINE PGBENCH_PROGRESS "[0-9.]+ s, [0-9.]+ tps, "
#define COMPLAINT_LINE                                                                             \
    "(?:pgbench: )?(?:error|fatal): |" PGBENCH_CLIENT_ABORTED "|" PGBENCH_RUN_ABORTED
#define QUOTED_LINES 3

static GPtrArray *command_for(const PgPaths *paths)
{
    GPtrArray *argv = list_new(g_free);
    if (paths->client_cpus)
        strings_add_all(argv, "taskset", "--cpu-list", paths->client_cpus, NULL);
    g_ptr_array_add(argv, g_strdup(paths->pgbench) ?: path_join(paths->bindir, "pgbench"));
    g_autofree char *sockets = socket_folder_at(paths);
    strings_add(argv, "--host=%s", sockets);
    strings_add_all(argv, "--port=" SERVER_PORT, "--username=" SERVER_ROLE, NULL);
    return argv;
}

bool pgbench_initialize(const Server *server, int scale, GError **error)
{
    g_autoptr(GPtrArray) argv = command_for(server->paths);
    strings_add(argv, "--scale=%d", scale);
    strings_add_all(argv, "--initialize", "--quiet", SERVER_DATABASE, NULL);
    return shell_run(server->shell, "pgbench --initialize", &(RemoteCommand){.argv = argv_of(argv)},
                     SLACK_SECONDS + LOAD_SECONDS_PER_SCALE * scale, error);
}

static char *script_path(const PgPaths *paths, unsigned index)
{
    return g_strdup_printf("%s/script-%u.sql", paths->rundir, index + 1);
}

static bool put_scripts(const Server *server, const GPtrArray *scripts, GError **error)
{
    for (unsigned i = 0; i < scripts->len; i++) {
        const char *text = ((const Script *)scripts->pdata[i])->text;
        g_autoptr(GBytes) contents = text ? g_bytes_new_static(text, strlen(text)) : NULL;
        g_autofree char *path = script_path(server->paths, i);
        if (contents && !transfer_put(server->shell, contents, path, error))
            return false;
    }
    return true;
}

static void add_script_options(GPtrArray *argv, const PgPaths *paths, const PgbenchRun *run)
{
    const GPtrArray *scripts = run->workload->scripts;
    for (unsigned i = 0; i < scripts->len; i++) {
        const Script *script = scripts->pdata[i];
        g_autofree char *path = script_path(paths, i);
        strings_add(argv, "--%s=%s@%d", script->builtin ? "builtin" : "file",
                    script->builtin ?: path, script->weight);
    }
    /* Only for its own scripts does pgbench look the scale up. */
    if (!scripts_have_builtin(scripts))
        strings_add(argv, "--scale=%d", run->scale);
    FOR_EACH (const Pair, variable, run->workload->variables)
        strings_add(argv, "--define=%s=%s", variable->name, variable->value);
}

static void add_run_options(GPtrArray *argv, const PgPaths *paths, const PgbenchRun *run)
{
    add_script_options(argv, paths, run);
    strings_add(argv, "--client=%d", run->clients);
    strings_add(argv, "--jobs=%d", run->threads);
    strings_add(argv, "--protocol=%s", run->workload->protocol);
    strings_add(argv, "--random-seed=%s", format_integer(run->random_seed).text);
    if (run->rate)
        strings_add(argv, "--rate=%d", run->rate);
    if (run->reconnect)
        strings_add(argv, "--connect");
    if (run->seconds)
        strings_add(argv, "--time=%d", run->seconds);
    else
        strings_add(argv, "--transactions=%d", run->transactions);
    strings_add_all(argv, "--no-vacuum", SERVER_DATABASE, NULL);
}

double pgbench_deadline_seconds(const PgbenchRun *run)
{
    const double work = run->seconds ? 1.25 * run->seconds : LONGEST_RUN_SECONDS;
    return SLACK_SECONDS + SECONDS_PER_CONNECTION * run->clients + work;
}

/* A slow run can show 0.0 tps, but its latency is 0 only where no transaction finished. */
bool pgbench_shows_progress(const char *errors)
{
    return g_regex_match_simple("^" PROGRESS_LINE "lat [0-9.]*[1-9]", errors,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool await_while_progressing(Process *process, const PgbenchRun *run, GError **error)
{
    const double patience = LONGEST_TRANSACTION_SECONDS + SECONDS_PER_CONNECTION * run->clients +
                            sampling_for(run).progress_seconds;
    for (Wait wait = process_wait(process, patience); !process_has_ended(process);) {
        g_autofree char *news = process_new_errors(process);
        if (pgbench_shows_progress(news))
            wait.deadline = now() + patience;
        if (!wait_more(&wait, "pgbench, which finished no transaction,", error))
            return false;
    }
    return true;
}

/* pgbench knows a script only as labrun's copy of it, which the user has never seen. */
static void name_own_scripts(const PgPaths *paths, const GPtrArray *scripts, Output *output)
{
    GString *errors = g_string_new(output->err);
    for (unsigned i = 0; i < scripts->len; i++) {
        const Script *script = scripts->pdata[i];
        g_autofree char *copy = script_path(paths, i);
        if (script->path)
            g_string_replace(errors, copy, script->path, 0);
    }
    g_free(output->err);
    output->err = g_string_free(errors, false);
}

static bool execute(const Server *server, const PgbenchRun *run, GPtrArray *argv, Output *output,
                    GError **error)
{
    if (!put_scripts(server, run->workload->scripts, error))
        return false;
    const RemoteCommand command = {
        .argv = argv_of(argv), .abridged = true, .kept_lines = PROGRESS_LINE "|" COMPLAINT_LINE};
    g_autoptr(Process) process = shell_start(server->shell, &command, error);
    if (!process)
        return false;
    bool finished = false;
    if (run->seconds || await_while_progressing(process, run, error))
        finished = shell_finish(server->shell, process, "pgbench", pgbench_deadline_seconds(run),
                                output, error);
    else /* For the log: what it printed so far. */
        process_finish(process, "pgbench", 0, output, NULL);
    name_own_scripts(server->paths, run->workload->scripts, output);
    return finished;
}

static bool write_log(const char *log, const GPtrArray *argv, const Output *output, GError **error)
{
    g_autofree char *line = strings_join(argv, " ");
    g_autofree char *text = g_strconcat("$ ", line, "\n", output->err, output->out, NULL);
    return file_write(log, text, error);
}

bool pgbench_run(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                 GError **error)
{
    g_autoptr(GPtrArray) argv = command_for(server->paths);
    add_run_options(argv, server->paths, run);
    const bool finished = execute(server, run, argv, output, error);
    return write_log(log, argv, output, finished ? error : NULL) && finished;
}

static ShortText format_fraction(double value)
{
    ShortText result;
    g_ascii_formatd(result.text, sizeof result.text, "%.6g", value);
    return result;
}

static char *cut_observed(char *out)
{
    char *heading = out ? g_strrstr(out, OBSERVED_HEADING) : NULL;
    if (!heading)
        return g_strdup("");
    *heading = '\0';
    return g_strdup(heading + 1);
}

bool pgbench_measure(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                     char **observed, GError **error)
{
    const Sampling sampling = sampling_for(run);
    g_autofree char *token = random_token(8);
    g_autofree char *folder = g_strdup_printf("%s/run-%s", server->paths->rundir, token);

    g_autoptr(GPtrArray) argv = command_for(server->paths);
    strings_add(argv, "--progress=%d", sampling.progress_seconds);
    strings_add(argv, "--log");
    strings_add(argv, "--log-prefix=%s/log", folder);
    strings_add(argv, "--sampling-rate=%s", format_fraction(sampling.rate).text);
    add_run_options(argv, server->paths, run);

    g_autoptr(GPtrArray) wrapped = list_new(g_free);
    strings_add_all(wrapped, "sh", "-c", asset_text("runner/workload/observe.sh"), "sh", folder,
                    server->paths->datadir, format_fraction(sampling.pause_seconds).text,
                    format_integer(sampling.log_bytes / ULIMIT_BLOCK_BYTES).text,
                    asset_text("runner/workload/latencies.awk"), NULL);
    FOR_EACH (const char, word, argv)
        strings_add(wrapped, "%s", word);

    const bool finished = execute(server, run, wrapped, output, error);
    *observed = cut_observed(output->out);
    return write_log(log, argv, output, finished ? error : NULL) && finished;
}

char *pgbench_complaints(const Output *output)
{
    const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
    /* The first complaint is the cause. An error that it quotes may go on for a few lines. */
    g_autoptr(GRegex) complaint =
        g_regex_new("^(?:" COMPLAINT_LINE ").*(?:\\n(?!" PROGRESS_LINE "|" PGBENCH_SERVER_MESSAGE
                    ").+){0," G_STRINGIFY(QUOTED_LINES) "}",
                    flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(complaint, output->err, 0, &match))
        return g_match_info_fetch(match, 0);

    g_autoptr(GRegex) progress = g_regex_new("^" PROGRESS_LINE ".*\\n", flags, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(progress, output->err, -1, 0, "", 0, NULL);
    return relevant_lines(rest, NULL, QUOTED_LINES);
}
