#include "workload/command.h"

#include <math.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "shell/transfer.h"
#include "workload/telemetry.h"

#define NAME "command"
#define RAN_HEADING "\n==> ran <==\n"
/* The target ends the command at its timeout. The slack is for a target that hangs. */
#define SLACK_SECONDS 180.0
#define SETUP_SECONDS (24 * 3600)
/* A driver's own clock may start a moment before or after labrun's. */
#define LEAST_DURATION_SHARE 0.9
#define PAUSE_SHARE 0.45
#define UNTIMED_PAUSE_SECONDS 2.0
/* observe.sh limits the size of every file that the client writes. */
#define LARGEST_FILE_BYTES (GIB * GIB)
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define INSTALL_HINT                                                                               \
    "install the program on the target; for an image, add its package to `packages` in the recipe"

/* Returns the exit code of a shell's program, or -1 if it could not be asked. */
static int ask_shell(Shell *shell, const char *const *argv, Output *output)
{
    g_autoptr(Process) process = shell ? shell_start(shell, &(RemoteCommand){.argv = argv}, NULL)
                                       : process_start(&(Command){.argv = argv}, NULL);
    return process && process_finish(process, "sh", PRECHECK_SECONDS, output, NULL)
               ? output->exit_code
               : -1;
}

static bool check_syntax(Shell *shell, const char *text, Position at, Mistakes *mistakes)
{
    g_auto(Output) output = {0};
    if (ask_shell(shell, ARGV("sh", "-n", "-c", text), &output) != 2)
        return true;
    GError **error = mistakes_next(mistakes);
    error_set_at(error, at, "sh cannot read this command");
    error_quote(error, output.err);
    return error_append(error, HINT "correct it, or put it in a script that starts with #!");
}

/* A later program may be one that the command itself defines or installs. */
static void check_first_program(Programs programs, const char *text, Position at,
                                Mistakes *mistakes)
{
    g_autoptr(GPtrArray) names = command_programs(text);
    const char *name = names->len > 0 ? names->pdata[0] : ".";
    if (*name == '.' || !g_str_has_prefix(text, name))
        return;
    g_auto(Output) output = {0};
    const char *script = "PATH=$1:$PATH; command -v \"$2\" || exit 3";
    if (ask_shell(programs.shell, ARGV("sh", "-c", script, "sh", programs.bindir, name), &output) ==
        3)
        error_set_at(mistakes_next(mistakes), at,
                     "the target has no program %s" HINT
                     "install it there, or put it beside the matrix and run it as ./NAME",
                     name);
}

static void precheck(const GPtrArray *workloads, Programs programs, int packaged_version,
                     Mistakes *mistakes)
{
    FOR_EACH (const Workload, workload, workloads) {
        const CommandWorkload *command = workload->command;
        if (command->setup &&
            check_syntax(programs.shell, command->setup, command->setup_at, mistakes) &&
            !packaged_version)
            check_first_program(programs, command->setup, command->setup_at, mistakes);
        if (command->text && check_syntax(programs.shell, command->text, command->at, mistakes) &&
            !packaged_version && !workload->hooks[HOOK_BEFORE])
            check_first_program(programs, command->text, command->at, mistakes);
    }
}

static bool put_files(Shell *shell, const GPtrArray *files, const char *folder, GError **error)
{
    FOR_EACH (const CommandFile, file, files) {
        g_autofree char *path = path_join(folder, file->name);
        g_autofree char *parent = g_path_get_dirname(path);
        const RemoteCommand make_folder = {.argv = ARGV("mkdir", "-p", parent)};
        if (!shell_run(shell, "making the command's folder", &make_folder, SLACK_SECONDS, error) ||
            !transfer_put(shell, file->contents, path, error))
            return false;
    }
    return true;
}

/* The user's variables come first, so that none of them can replace one of labrun's. */
static GPtrArray *environment_for(const Client *client, const Workload *workload, int scale)
{
    GPtrArray *argv = list_new(g_free);
    strings_add(argv, "env");
    FOR_EACH (const Pair, variable, workload->variables)
        strings_add(argv, "%s=%s", variable->name, variable->value);
    g_ptr_array_extend_and_steal(argv, environment_argv(client->paths));
    g_ptr_array_extend_and_steal(argv, client_argv(client));
    strings_add_all(argv, "env", "PGAPPNAME=" NAME, NULL);
    strings_add(argv, "LABRUN_SCALE=%d", scale);
    return argv;
}

/* Brings the files to a new folder, and completes `argv` so that it runs `text` there. */
static bool add_command(GPtrArray *argv, const Client *client, const CommandWorkload *command,
                        const char *text, int seconds, GError **error)
{
    g_autofree char *token = random_token(16);
    g_autofree char *name = g_strconcat(NAME "-", token, NULL);
    g_autofree char *folder = *client->paths->datadir ? path_beside_data(client->paths, name)
                                                      : path_join(client->paths->rundir, name);
    strings_add_all(argv, "sh", "-c", asset_text("runner/workload/run-command.sh"), "sh", folder,
                    format_integer(seconds).text, text, NULL);
    return put_files(client->shell, command->files, folder, error);
}

/* Cuts what run-command.sh has added from the output, and returns the command's time, or NAN. */
static double take_seconds(Output *output)
{
    char *heading = output->out ? g_strrstr(output->out, RAN_HEADING) : NULL;
    if (!heading)
        return NAN;
    *heading = '\0';
    char *rest;
    const double began = g_ascii_strtod(heading + strlen(RAN_HEADING), &rest);
    return g_ascii_strtod(rest, NULL) - began;
}

static bool explain_exit(const Output *output, GError **error)
{
    command_quote_output(output, error);
    return output->exit_code == EXIT_NOT_FOUND && error_append(error, HINT INSTALL_HINT);
}

bool command_load_data(const Server *server, const Workload *workload, int scale, GError **error)
{
    const Client *client = &server->client;
    const CommandWorkload *command = workload->command;
    g_autoptr(GPtrArray) argv = environment_for(client, workload, scale);
    if (!add_command(argv, client, command, command->setup, SETUP_SECONDS, error))
        return false;
    g_autoptr(Process) process = shell_start(
        client->shell, &(RemoteCommand){.argv = argv_of(argv), .abridged = true}, error);
    g_auto(Output) output = {0};
    if (!process || !shell_finish(client->shell, process, "the setup command",
                                  SETUP_SECONDS + SLACK_SECONDS, &output, error))
        return false;
    if (output.exit_code == 0)
        return true;
    take_seconds(&output);
    error_set_at(error, command->setup_at, "setup_command failed with exit code %d",
                 output.exit_code);
    return explain_exit(&output, error);
}

static double deadline_seconds(const DriverRun *run)
{
    return run->workload->command->timeout_seconds + SLACK_SECONDS;
}

static void add_run_variables(GPtrArray *argv, const DriverRun *run)
{
    strings_add(argv, "LABRUN_VARIANT=%s", run->variant->name);
    strings_add(argv, "LABRUN_WORKLOAD=%s", run->workload->name);
    strings_add(argv, "LABRUN_CLIENTS=%d", run->clients);
    /* Drivers take a seed of 32 bits with a sign, and take 0 to mean the time of day. */
    strings_add(argv, "LABRUN_SEED=%d", (int)(1 + run->random_seed % (G_MAXINT32 - 1)));
    if (run->seconds)
        strings_add(argv, "LABRUN_DURATION=%d", run->seconds);
}

static bool start(const Server *server, const DriverRun *run, DriverResult *result, GError **error)
{
    const Client *client = &server->client;
    const CommandWorkload *command = run->workload->command;
    g_autoptr(GPtrArray) argv = environment_for(client, run->workload, run->scale);
    add_run_variables(argv, run);
    if (!add_command(argv, client, command, command->text, command->timeout_seconds, error))
        return false;

    g_autofree char *token = random_token(8);
    g_autofree char *folder = g_strdup_printf("%s/run-%s", client->paths->rundir, token);
    const TelemetryRequest request = {
        .folder = folder,
        .datadir = client->paths->datadir,
        .pause_seconds = command->is_timed ? PAUSE_SHARE * run->seconds : UNTIMED_PAUSE_SECONDS,
        .log_bytes = LARGEST_FILE_BYTES,
        .log_reducer = "",
        .run = run,
    };
    g_autoptr(GPtrArray) wrapped =
        run->is_warm_up ? g_ptr_array_ref(argv) : telemetry_command(&request, argv_of(argv));
    result->command = g_strchomp(g_strdup(command->text));
    result->process = shell_start(
        client->shell, &(RemoteCommand){.argv = argv_of(wrapped), .abridged = true}, error);
    result->wait = wait_for(deadline_seconds(run));
    result->awaited = "the workload's command";
    return result->process != NULL;
}

static bool finish(const Server *server, const DriverRun *run, const char *log,
                   DriverResult *result, GError **error)
{
    Output *output = &result->output;
    const bool finished =
        shell_finish(server->client.shell, result->process, result->awaited, 0, output, error);
    if (!run->is_warm_up)
        result->observed = telemetry_take_observed(output);
    result->seconds = take_seconds(output);
    g_autofree char *text =
        g_strconcat("$ ", result->command, "\n", output->err, output->out, NULL);
    return file_write(log, text, finished ? error : NULL) && finished;
}

static bool prove_ending(const DriverRun *run, const DriverResult *result, GPtrArray *proof,
                         GError **error)
{
    const CommandWorkload *command = run->workload->command;
    const Output *output = &result->output;
    proof_compare(proof, "command exit code", "0", format_integer(output->exit_code).text);
    if (output->exit_code != 0 && result->seconds >= command->timeout_seconds - 0.02) {
        error_set(error, ERROR_TIMED_OUT, "gave up on the command after %s",
                  format_duration(command->timeout_seconds).text);
        command_quote_output(output, error);
        return error_append(error, HINT "if it needs longer, raise the workload's `timeout`");
    }
    if (output->exit_code != 0) {
        error_set(error, ERROR_FAILED, "the command failed with exit code %d", output->exit_code);
        return explain_exit(output, error);
    }
    if (!command->is_timed)
        return true;
    g_autofree char *expected = g_strdup_printf("%d s", run->seconds);
    g_autofree char *observed = g_strdup_printf("%.1f s", result->seconds);
    proof_add(proof, "command duration", expected, observed,
              result->seconds >= LEAST_DURATION_SHARE * run->seconds);
    return proof_holds(proof, "the command ended before its duration was over", error) ||
           command_quote_output(output, error);
}

static bool prove(const DriverRun *run, const DriverResult *result, GPtrArray *proof,
                  GError **error)
{
    if (!prove_ending(run, result, proof, error))
        return false;
    if (run->is_warm_up)
        return true;
    FOR_EACH (const MetricPattern, pattern, run->workload->command->patterns) {
        double figure;
        const bool is_read = command_read_figure(pattern, &result->output, &figure, error);
        g_autofree char *subject = g_strconcat("command metric ", pattern->kind->name, NULL);
        proof_compare(proof, subject, "printed", is_read ? "printed" : NULL);
        if (!is_read)
            return false;
    }
    return true;
}

static bool will_repeat(const DriverResult *result, const char *server_log G_GNUC_UNUSED)
{
    return result->output.exit_code == EXIT_NOT_EXECUTABLE ||
           result->output.exit_code == EXIT_NOT_FOUND;
}

static void record(const DriverRun *run, const DriverResult *result, MeasurementRecord *measurement)
{
    FOR_EACH (const MetricPattern, pattern, run->workload->command->patterns) {
        double figure;
        if (command_read_figure(pattern, &result->output, &figure, NULL))
            telemetry_add(measurement, pattern->kind->name, figure);
    }
}

const Driver command_driver = {
    .name = NAME,
    .precheck = precheck,
    .deadline_seconds = deadline_seconds,
    .start = start,
    .finish = finish,
    .prove = prove,
    .will_repeat = will_repeat,
    .record = record,
};
