#include "workload/pgbench.h"

#include <math.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "base/workspace.h"
#include "shell/transfer.h"
#include "workload/telemetry.h"

#define STOPPABLE_SCRIPT "runner/workload/stoppable.sh"

/* Deadlines allow for emulation on a busy machine; a dead target is noticed long before. */
#define SLACK_SECONDS 120.0
#define LOAD_SECONDS_PER_SCALE 60.0
#define SECONDS_PER_CONNECTION 1.0
/* Nothing tells how long a run by count takes, so it may go on while transactions finish. */
#define LONGEST_TRANSACTION_SECONDS 600.0
#define LONGEST_RUN_SECONDS (30 * 86400.0)

/* This many samples leave a hundred above p99.9, and take about 4 MB. */
#define WANTED_SAMPLES 100000.0
/* Logging a line costs pgbench a microsecond or two, which would show in a short, fast run. */
#define MOST_SAMPLES_PER_THREAD_SECOND 1000.0
#define ALL_LOGS_BYTES (64 * MIB)
#define LEAST_LOG_BYTES MIB
#define GUESSED_TPS_PER_THREAD 10000.0
#define MOST_PROGRESS_LINES 1800.0
/* Page tables grow as clients touch the segment, so the second look comes just before the end. */
#define PAUSE_SHARE 0.45

/* A rate only caps the guess, since a server that cannot hold it would leave too few samples. */
static double guess_tps(const DriverRun *run)
{
    return fmin(GUESSED_TPS_PER_THREAD * run->threads, run->workload->rate ?: INFINITY);
}

Sampling pgbench_sampling(const DriverRun *run)
{
    const double tps = run->expected_tps > 0 ? run->expected_tps : guess_tps(run);
    const double seconds = run->is_open_ended ? run->expected_seconds
                           : run->seconds
                               ? run->seconds
                               : (double)run->workload->transactions * run->clients / tps;
    const double transactions = tps * seconds;
    const int progress_seconds = (int)CLAMP(ceil(seconds / MOST_PROGRESS_LINES), 1, 3600);
    const double affordable_rate =
        run->expected_tps > 0 ? MOST_SAMPLES_PER_THREAD_SECOND * run->threads / tps : 1;
    return (Sampling){
        .rate = MIN(MIN(WANTED_SAMPLES / transactions, affordable_rate), 1),
        .log_bytes = MAX(ALL_LOGS_BYTES / run->threads, LEAST_LOG_BYTES),
        .progress_seconds = progress_seconds,
        .pause_seconds = run->seconds ? PAUSE_SHARE * seconds : progress_seconds,
    };
}

static GPtrArray *command_for(const Client *client)
{
    GPtrArray *argv = client_argv(client);
    const PgPaths *paths = client->paths;
    g_ptr_array_add(argv, g_strdup(paths->pgbench) ?: path_join(paths->bindir, "pgbench"));
    return argv;
}

static void add_own_options(GPtrArray *argv, const GPtrArray *options, bool for_tables)
{
    FOR_EACH (const PgbenchOption, option, options)
        if (option->shapes_tables == for_tables)
            strings_add(argv, "%s", option->text);
}

/* A run shows the partitions only with a built-in script, so the load must show them too. */
static bool check_partitions(const GPtrArray *options, const char *messages, GError **error)
{
    FOR_EACH (const PgbenchOption, option, options) {
        if (!streq(option->key, "partitions"))
            continue;
        const char *count = strchr(option->text, '=') + 1;
        g_autofree char *line = g_strdup_printf("creating %s partitions", count);
        if (!strstr(messages, line))
            return fail(error, ERROR_FAILED, "pgbench --initialize did not report %s", line);
    }
    return true;
}

bool pgbench_load_tables(const Server *server, int scale, const GPtrArray *options, GError **error)
{
    const char *what = "pgbench --initialize";
    g_autoptr(GPtrArray) argv = command_for(&server->client);
    strings_add(argv, "--scale=%d", scale);
    if (options)
        add_own_options(argv, options, true);
    strings_add_all(argv, "--initialize", "--quiet", SERVER_DATABASE, NULL);
    g_autoptr(Process) process =
        shell_start(server->shell, &(RemoteCommand){.argv = argv_of(argv)}, error);
    g_auto(Output) output = {0};
    return process &&
           shell_finish(server->shell, process, what,
                        SLACK_SECONDS + LOAD_SECONDS_PER_SCALE * scale, &output, error) &&
           output_check(&output, what, error) &&
           (!options || check_partitions(options, output.err, error));
}

static char *script_path(const PgPaths *paths, unsigned index)
{
    return g_strdup_printf("%s/script-%u.sql", paths->rundir, index + 1);
}

static bool put_scripts(const Client *client, const GPtrArray *scripts, GError **error)
{
    for (unsigned i = 0; i < scripts->len; i++) {
        const char *text = ((const Script *)scripts->pdata[i])->text;
        g_autoptr(GBytes) contents = text ? g_bytes_new_static(text, strlen(text)) : NULL;
        g_autofree char *path = script_path(client->paths, i);
        if (contents && !transfer_put(client->shell, contents, path, error))
            return false;
    }
    return true;
}

static void add_script_options(GPtrArray *argv, const PgPaths *paths, const DriverRun *run)
{
    const GPtrArray *scripts = run->workload->scripts;
    for (unsigned i = 0; i < scripts->len; i++) {
        const Script *script = scripts->pdata[i];
        g_autofree char *path = script_path(paths, i);
        strings_add(argv, "--%s=%s@%d", script->builtin ? "builtin" : "file",
                    script->builtin ?: path, script->weight);
    }
    /* pgbench looks the scale up only for its built-in scripts. */
    if (!scripts_have_builtin(scripts))
        strings_add(argv, "--scale=%d", run->scale);
    FOR_EACH (const Pair, variable, run->workload->variables)
        strings_add(argv, "--define=%s=%s", variable->name, variable->value);
}

static void add_run_options(GPtrArray *argv, const PgPaths *paths, const DriverRun *run)
{
    add_script_options(argv, paths, run);
    strings_add(argv, "--client=%d", run->clients);
    strings_add(argv, "--jobs=%d", run->threads);
    strings_add(argv, "--protocol=%s", run->workload->protocol);
    strings_add(argv, "--random-seed=%s", format_integer(run->random_seed).text);
    if (run->workload->rate > 0)
        strings_add(argv, "--rate=%s", format_number(run->workload->rate).text);
    if (run->workload->reconnect)
        strings_add(argv, "--connect");
    if (run->seconds)
        strings_add(argv, "--time=%d", run->seconds);
    else
        strings_add(argv, "--transactions=%d", run->workload->transactions);
    add_own_options(argv, run->workload->options, false);
    strings_add_all(argv, "--no-vacuum", SERVER_DATABASE, NULL);
}

static double deadline_seconds(const DriverRun *run)
{
    const double work = run->seconds ? 1.25 * run->seconds : LONGEST_RUN_SECONDS;
    return SLACK_SECONDS + run->turns * (SECONDS_PER_CONNECTION * run->clients + work);
}

/* A slow run can show 0.0 tps, but its latency is 0 only where no transaction finished. */
bool pgbench_shows_progress(const char *errors)
{
    return g_regex_match_simple("^" PGBENCH_PROGRESS_LINE "lat [0-9.]*[1-9]", errors,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static double patience_seconds(const DriverRun *run)
{
    return run->turns * (LONGEST_TRANSACTION_SECONDS + SECONDS_PER_CONNECTION * run->clients +
                         pgbench_sampling(run).progress_seconds);
}

static double latest_tps(const char *errors)
{
    const char *line = g_strrstr(errors, "progress: ");
    const char *figure = line ? strstr(line, " s, ") : NULL;
    return figure ? g_ascii_strtod(figure + strlen(" s, "), NULL) : NAN;
}

static void follow(const DriverRun *run, DriverResult *result)
{
    g_autofree char *news = process_new_errors(result->process);
    const double tps = latest_tps(news);
    if (tps >= 0)
        result->live_tps = tps;
    if (!run->seconds && pgbench_shows_progress(news))
        result->wait.deadline = now() + patience_seconds(run);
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

static void add_logging_options(GPtrArray *argv, const Sampling *sampling, const char *folder)
{
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    strings_add(argv, "--progress=%d", sampling->progress_seconds);
    strings_add(argv, "--log");
    strings_add(argv, "--log-prefix=%s/log", folder);
    strings_add(argv, "--sampling-rate=%s",
                g_ascii_formatd(rate, sizeof rate, "%.6g", sampling->rate));
}

static void make_stoppable(GPtrArray *argv, const char *file)
{
    int place = 0;
    for (const char *const *word = SCRIPT(STOPPABLE_SCRIPT, "run", file); *word; word++)
        g_ptr_array_insert(argv, place++, g_strdup(*word));
}

static bool start(const Server *server, const DriverRun *run, DriverResult *result, GError **error)
{
    const Client *client = &server->client;
    if (!put_scripts(client, run->workload->scripts, error))
        return false;
    const Sampling sampling = pgbench_sampling(run);
    g_autofree char *token = random_token(8);
    g_autofree char *folder = g_strdup_printf("%s/run-%s", client->paths->rundir, token);
    g_autoptr(GPtrArray) argv = command_for(client);
    if (!run->is_warm_up)
        add_logging_options(argv, &sampling, folder);
    add_run_options(argv, client->paths, run);
    result->command = strings_join(argv, " ");
    if (run->is_open_ended) {
        result->stop_file = g_strconcat(folder, ".pid", NULL);
        make_stoppable(argv, result->stop_file);
    }

    const TelemetryRequest request = {
        .folder = folder,
        .datadir = client->paths->datadir,
        .pause_seconds = sampling.pause_seconds,
        .log_bytes = sampling.log_bytes,
        .log_reducer = asset_text("runner/workload/latencies.awk"),
        .run = run,
    };
    g_autoptr(GPtrArray) wrapped =
        run->is_warm_up ? g_ptr_array_ref(argv) : telemetry_command(&request, argv_of(argv));
    const RemoteCommand command = {.argv = argv_of(wrapped),
                                   .abridged = true,
                                   .kept_lines = PGBENCH_PROGRESS_LINE "|" PGBENCH_COMPLAINT_LINE};
    result->process = shell_start(client->shell, &command, error);
    result->wait = wait_for(run->seconds ? deadline_seconds(run) : patience_seconds(run));
    result->awaited = run->seconds ? "pgbench" : "pgbench, which finished no transaction,";
    return result->process != NULL;
}

static bool stop(const Server *server, const DriverRun *run, DriverResult *result, GError **error)
{
    /* Under a rate, each client first waits until its next transaction would be due. */
    const double rate = run->workload->rate;
    const double due_seconds = rate > 0 ? (2 * run->clients + LONGEST_PAUSE_INTERVALS) / rate : 0;
    result->wait = wait_for(LONGEST_TRANSACTION_SECONDS + due_seconds);
    result->awaited = "pgbench, which was told to stop,";
    const RemoteCommand command = {.argv = SCRIPT(STOPPABLE_SCRIPT, "stop", result->stop_file)};
    return shell_run(server->client.shell, "stopping pgbench", &command, SLACK_SECONDS, error);
}

static bool finish(const Server *server, const DriverRun *run, const char *log,
                   DriverResult *result, GError **error)
{
    Output *output = &result->output;
    const bool finished =
        shell_finish(server->client.shell, result->process, "pgbench", 0, output, error);
    name_own_scripts(server->client.paths, run->workload->scripts, output);
    if (!run->is_warm_up)
        result->observed = telemetry_take_observed(output);
    const PgbenchSummary summary = pgbench_parse(output->out);
    result->seconds = summary.elapsed_seconds;
    result->tps = summary.tps;

    g_autofree char *text =
        g_strconcat("$ ", result->command, "\n", output->err, output->out, NULL);
    return file_write(log, text, finished ? error : NULL) && finished;
}

const Driver pgbench_driver = {
    .name = "pgbench",
    .precheck = pgbench_precheck,
    .deadline_seconds = deadline_seconds,
    .start = start,
    .follow = follow,
    .stop = stop,
    .finish = finish,
    .prove = pgbench_prove,
    .will_repeat = pgbench_will_repeat,
    .record = pgbench_record,
};
