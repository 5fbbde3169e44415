/*
 * The driver that times SQL. psql runs it on the target and times each statement, so the figure has
 * neither the client's start nor the way to the controller in it.
 */
#include <math.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/workspace.h"
#include "config/query_script.h"
#include "config/workload_query.h"
#include "probe/io_counters.h"
#include "shell/transfer.h"
#include "workload/telemetry.h"

#define NAME "query"
#define FOLDER_SCRIPT "runner/workload/query-folder.sh"
#define SETTINGS_FILE "settings.sql"
/* Nothing tells how long the user's SQL takes, or how many rows it gives. */
#define SQL_SECONDS (24 * 3600.0)
#define MOST_ANSWER_BYTES (1024 * GIB)
#define COMMAND_SECONDS 3600
#define PAGE_TABLES_EVERY_SECONDS 5
#define QUOTED_LINES 6

/* The same SQL on the same data meets these classes of SQLSTATE again. */
#define LOGGED_MISTAKE "^[^[\\n]+\\[\\d+\\] (0A|2[1235B]|3F|42|P0)... ERROR:"

static char *folder_of(const Server *server)
{
    return path_beside_data(server->paths, NAME);
}

/* Returns the paths of the copies on the target. A number keeps two files of one name apart. */
static GPtrArray *paths_of(const Server *server, const Query *query, const Setup *sql)
{
    g_autofree char *folder = folder_of(server);
    GPtrArray *paths = list_new(g_free);
    FOR_EACH (const SetupFile, file, sql->files) {
        g_autofree char *name = g_path_get_basename(file->path);
        strings_add(paths, "%s/%s-%u-%s", folder, sql == query->timed ? NAME : "prepare",
                    paths->len, name);
    }
    return paths;
}

static bool put_sql(const Server *server, const Query *query, const Setup *sql, bool keeps_plans,
                    GError **error)
{
    g_autoptr(GPtrArray) paths = paths_of(server, query, sql);
    for (unsigned i = 0; i < paths->len; i++) {
        const SetupFile *file = sql->files->pdata[i];
        g_autoptr(GBytes) contents = setup_file_contents(sql, file, paths, error);
        if (!contents)
            return false;
        g_autoptr(GBytes) copy = file->is_script && keeps_plans
                                     ? query_script_with_plans(contents, i)
                                     : g_bytes_ref(contents);
        if (!transfer_put(server->shell, copy, paths->pdata[i], error))
            return false;
    }
    return true;
}

/* In a profile, the EXPLAIN that keeps a plan would count the planning twice. */
static bool put_files(const Server *server, const DriverRun *run, GError **error)
{
    const Query *query = run->workload->query;
    const char *what = "making a folder for the query";
    g_autofree char *folder = folder_of(server);
    g_autofree char *settings_path = path_join(folder, SETTINGS_FILE);
    g_autoptr(GBytes) settings = g_bytes_new_static(query->settings->str, query->settings->len);
    const RemoteCommand make = {.argv = SCRIPT(FOLDER_SCRIPT, "make", folder)};
    const RemoteCommand share = {.argv =
                                     SCRIPT(FOLDER_SCRIPT, "share", folder, server->paths->user)};
    return shell_run(server->shell, what, &make, COMMAND_SECONDS, error) &&
           put_sql(server, query, query->timed, !run->is_profiled, error) &&
           (!query->prepare || put_sql(server, query, query->prepare, false, error)) &&
           (!query->settings->len || transfer_put(server->shell, settings, settings_path, error)) &&
           shell_run(server->shell, what, &share, COMMAND_SECONDS, error);
}

static GPtrArray *psql_command(const Server *server, const DriverRun *run, const Setup *sql)
{
    const Query *query = run->workload->query;
    const bool is_timed = sql == query->timed;
    g_autofree char *folder = folder_of(server);
    g_autoptr(GPtrArray) paths = paths_of(server, query, sql);
    GPtrArray *argv = environment_argv(server->paths);
    if (server->paths->client_cpus)
        strings_add_all(argv, "taskset", "--cpu-list", server->paths->client_cpus, NULL);
    strings_add_all(argv, "env", "PGAPPNAME=" NAME, "sh", "-c",
                    asset_text("runner/workload/run-query.sh"), "sh", folder,
                    is_timed ? NAME : "prepare", NULL);
    strings_add(argv, "--set=scale=%d", run->scale);
    FOR_EACH (const Pair, variable, run->workload->variables)
        strings_add(argv, "--set=%s=%s", variable->name, variable->value);
    strings_add(argv, "--set=" PLANS_VARIABLE "=%s/plans", folder);
    if (is_timed && query->settings->len > 0)
        strings_add(argv, "--file=" SETTINGS_FILE);
    if (is_timed && !query->switches_timing)
        strings_add(argv, "--command=\\timing on");
    strings_add(argv, "--file=%s", (const char *)paths->pdata[0]);
    return argv;
}

/* psql's messages name the copies, and the user knows the originals. */
static void name_originals(const Server *server, const Query *query, const Setup *sql,
                           Output *output)
{
    g_autoptr(GPtrArray) paths = paths_of(server, query, sql);
    GString *errors = g_string_new(output->err);
    for (unsigned i = 0; i < paths->len; i++) {
        const SetupFile *file = sql->files->pdata[i];
        g_string_replace(errors, paths->pdata[i], file->text ? "<matrix>" : file->path, 0);
    }
    g_free(output->err);
    output->err = g_string_free(errors, false);
}

static bool quote_errors(const Output *output, GError **error)
{
    g_autofree char *lines = relevant_lines(output->err, NULL, QUOTED_LINES);
    return error_quote(error, lines);
}

static bool prepare(const Server *server, const DriverRun *run, const char *log, GError **error)
{
    const Query *query = run->workload->query;
    if (!put_files(server, run, error))
        return false;
    if (!query->prepare)
        return true;
    g_autoptr(GPtrArray) argv = psql_command(server, run, query->prepare);
    g_autoptr(Process) process = shell_start(
        server->shell, &(RemoteCommand){.argv = argv_of(argv), .abridged = true}, error);
    g_auto(Output) output = {0};
    if (!process || !shell_finish(server->shell, process, "`prepare`", SQL_SECONDS, &output, error))
        return false;
    name_originals(server, query, query->prepare, &output);
    if (!file_write(log, output.err, error))
        return false;
    if (output.exit_code == 0)
        return true;
    error_set(error, ERROR_FAILED, "`prepare` of the workload %s failed", run->workload->name);
    return quote_errors(&output, error);
}

static double deadline_seconds(const DriverRun *run G_GNUC_UNUSED)
{
    return SQL_SECONDS;
}

static bool start(const Server *server, const DriverRun *run, DriverResult *result, GError **error)
{
    result->io_before = io_counters_read(server, NAME, error);
    if (!result->io_before)
        return false;
    g_autofree char *token = random_token(8);
    g_autofree char *folder = g_strdup_printf("%s/run-%s", server->paths->rundir, token);
    const TelemetryRequest request = {
        .folder = folder,
        .datadir = server->paths->datadir,
        .pause_seconds = PAGE_TABLES_EVERY_SECONDS,
        .log_bytes = MOST_ANSWER_BYTES,
        .log_reducer = "",
        .run = run,
    };
    g_autoptr(GPtrArray) argv = psql_command(server, run, run->workload->query->timed);
    g_autoptr(GPtrArray) wrapped = telemetry_command(&request, argv_of(argv));
    result->process = shell_start(
        server->shell, &(RemoteCommand){.argv = argv_of(wrapped), .abridged = true}, error);
    result->wait = wait_for(SQL_SECONDS);
    result->awaited = "the query";
    return result->process != NULL;
}

static double time_figure(const DriverResult *result, const char *name)
{
    g_autofree char *text = line_after(facts_text(result->summary, "times") ?: "", name);
    double number;
    return text && parse_number(text, &number) ? number : NAN;
}

static bool read_summary(const Server *server, const char *log, DriverResult *result,
                         GError **error)
{
    g_autofree char *folder = folder_of(server);
    const RemoteCommand sum_up = {.argv = SCRIPT("runner/workload/query-answer.sh", folder)};
    result->io_after = io_counters_read(server, NAME, error);
    g_autofree char *text =
        result->io_after
            ? shell_read(server->shell, "reading the query's answer", &sum_up, SQL_SECONDS, error)
            : NULL;
    if (!text)
        return false;
    result->summary = facts_parse(text);
    result->seconds = time_figure(result, "milliseconds") / 1000;
    g_autofree char *logged = g_strconcat(result->output.err, text, NULL);
    return file_write(log, logged, error);
}

static bool finish(const Server *server, const DriverRun *run, const char *log,
                   DriverResult *result, GError **error)
{
    const Query *query = run->workload->query;
    Output *output = &result->output;
    const bool finished = shell_finish(server->shell, result->process, "psql", 0, output, error);
    name_originals(server, query, query->timed, output);
    result->observed = telemetry_take_observed(output);
    if (finished && output->exit_code == 0)
        return read_summary(server, log, result, error);
    return file_write(log, output->err, finished ? error : NULL) && finished;
}

static bool prove(const DriverRun *run G_GNUC_UNUSED, const DriverResult *result, GPtrArray *proof,
                  GError **error)
{
    proof_compare(proof, "psql exit code", "0", format_integer(result->output.exit_code).text);
    if (!proof_holds(proof, "the query failed", error))
        return quote_errors(&result->output, error);
    const double statements = fmax(time_figure(result, "statements"), 0);
    proof_add(proof, "statements timed", "at least 1", format_integer((int64_t)statements).text,
              statements > 0);
    return proof_holds(proof, "the query has no time", error) ||
           error_append(error, HINT "a script with \\timing must switch it on for some statement");
}

static bool will_repeat(const DriverResult *result, const char *server_log)
{
    return result->summary ||
           g_regex_match_simple(LOGGED_MISTAKE, server_log, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static void record(const DriverRun *run, const DriverResult *result, MeasurementRecord *measurement)
{
    telemetry_add(measurement, METRIC_TIME, time_figure(result, "milliseconds"));
    FOR_EACH (const Pair, counter, result->io_after)
        telemetry_add(measurement, counter->name,
                      io_counter_growth(result->io_before, result->io_after, counter->name));

    if (run->workload->query->compares_answers) {
        g_autofree char *answer = facts_value(result->summary, "answer");
        g_autofree char *rows = facts_value(result->summary, "rows");
        pairs_set(measurement->fingerprints, FINGERPRINT_ANSWER, answer);
        pairs_set(measurement->fingerprints, FINGERPRINT_ROWS, rows);
    }
    g_autofree char *plans = g_strstrip(g_strdup(facts_text(result->summary, "plans") ?: ""));
    g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plans, -1);
    if (*plans)
        pairs_set(measurement->fingerprints, FINGERPRINT_PLAN, sha256);
}

const Driver query_driver = {
    .name = NAME,
    .prepare = prepare,
    .deadline_seconds = deadline_seconds,
    .start = start,
    .finish = finish,
    .prove = prove,
    .will_repeat = will_repeat,
    .record = record,
};
