#include "trial/trial_phases.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "observer/observer.h"
#include "shell/transfer.h"

#define HOOK_SCRIPT "runner/trial/hook.sh"
#define COMMAND_SECONDS 3600
/* The slack exceeds the time that hook.sh gives an interrupted command to end. */
#define SLACK_SECONDS 180
#define EXIT_TIMED_OUT 124
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

static char *remote_folder(const Hooks *hooks)
{
    return path_beside_data(&hooks->trial->system.paths, "commands");
}

static char *ask(const Hooks *hooks, const char *action, Hook hook, GError **error)
{
    g_autofree char *folder = remote_folder(hooks);
    const RemoteCommand command = {.argv = SCRIPT(HOOK_SCRIPT, action, folder, hook_name(hook))};
    return shell_read(hooks->trial->shell, "watching the workload's command", &command,
                      SLACK_SECONDS, error);
}

static Process *start(Hooks *hooks, Hook hook, double seconds, GError **error)
{
    const Trial *trial = hooks->trial;
    const DriverRun *run = hooks->run;
    g_autofree char *folder = remote_folder(hooks);
    g_autoptr(GPtrArray) argv = environment_argv(&trial->system.paths);
    strings_add(argv, "env");
    strings_add(argv, "LABRUN_VARIANT=%s", trial->variant->name);
    strings_add(argv, "LABRUN_WORKLOAD=%s", run->workload->name);
    strings_add(argv, "LABRUN_SCALE=%d", run->scale);
    strings_add(argv, "LABRUN_CLIENTS=%d", run->clients);
    if (hook == HOOK_DURING && trial->record->is_profiled)
        strings_add(argv, "PGAPPNAME=" UNOBSERVED_APPLICATION);
    strings_add_all(argv, "sh", "-c", asset_text(HOOK_SCRIPT), "sh", "run", folder, hook_name(hook),
                    format_integer((int64_t)seconds).text, run->workload->hooks[hook], NULL);
    hooks->any_ran = true;
    return shell_start(trial->shell, &(RemoteCommand){.argv = argv_of(argv)}, error);
}

/* `may_fail` is for a command that was interrupted: programs differ in how they exit then. */
static bool finish(const Hooks *hooks, Hook hook, Process *process, double seconds, bool may_fail,
                   GError **error)
{
    g_autofree char *what = g_strdup_printf("the command `%s` of the workload %s", hook_name(hook),
                                            hooks->run->workload->name);
    g_auto(Output) output = {0};
    if (!shell_finish(hooks->trial->shell, process, what, seconds + SLACK_SECONDS, &output, error))
        return false;
    if (output.exit_code == 0 || may_fail)
        return true;

    hooks->trial->will_repeat |=
        output.exit_code == EXIT_NOT_EXECUTABLE || output.exit_code == EXIT_NOT_FOUND;
    error_set(error, ERROR_FAILED, "%s failed with exit code %d%s", what, output.exit_code,
              output.exit_code == EXIT_TIMED_OUT ? ", as when it runs out of time" : "");
    g_autofree char *lines = ask(hooks, "tail", hook, NULL);
    return error_quote(error, lines ?: output.err);
}

bool hooks_run(Hooks *hooks, Hook hook, GError **error)
{
    if (!hooks->run->workload->hooks[hook])
        return true;
    enter_phase(hooks->trial, "running the workload's commands");
    g_autoptr(Process) process = start(hooks, hook, COMMAND_SECONDS, error);
    return process && finish(hooks, hook, process, COMMAND_SECONDS, false, error);
}

bool hooks_start_during(Hooks *hooks, GError **error)
{
    if (!hooks->run->workload->hooks[HOOK_DURING])
        return true;
    const double seconds = driver_for(hooks->run->workload->kind)->deadline_seconds(hooks->run);
    hooks->during = start(hooks, HOOK_DURING, seconds + SLACK_SECONDS, error);
    g_autofree char *started = hooks->during ? ask(hooks, "await", HOOK_DURING, error) : NULL;
    return started != NULL;
}

bool hooks_stop_during(Hooks *hooks, GError **error)
{
    g_autoptr(Process) process = g_steal_pointer(&hooks->during);
    if (!process)
        return true;
    g_autofree char *answer =
        process_has_ended(process) ? g_strdup("") : ask(hooks, "interrupt", HOOK_DURING, error);
    return answer && finish(hooks, HOOK_DURING, process, 0, *answer != '\0', error);
}

bool hooks_finish(Hooks *hooks, GError **error)
{
    if (!hooks->any_ran || !interrupt_check(NULL)) {
        g_clear_pointer(&hooks->during, process_free);
        return true;
    }
    hooks_stop_during(hooks, NULL);
    hooks->any_ran = false;

    const Trial *trial = hooks->trial;
    g_autofree char *remote = remote_folder(hooks);
    g_autofree char *name =
        g_strdup_printf("%s/commands-%u", trial->record->folder, trial->measurement_count);
    g_autofree char *folder = log_path(trial, name);
    return transfer_take_folder(trial->shell, remote, folder, error);
}
