/* labrun shell */
#include "campaign/debug_shell.h"
#include "cli/cli.h"
#include "cli/experiment.h"
#include "plan/estimate.h"
#include "postgres/connection.h"

ExitCode command_shell(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(Experiment) experiment = {0};
    g_autofree GOptionEntry *entries = experiment_options(&experiment, NULL);
    const Usage usage = {
        .synopsis = "shell VARIANT [OPTIONS]",
        .summary = "Boots one variant of --matrix (default), starts PostgreSQL on the data of its "
                   "first workload, and opens a shell there, also where a proof fails. Commands "
                   "can be piped in. Nothing is measured or kept.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
    };
    Format format;
    experiment.only = cli_parse(&usage, arguments, &format, error);
    if (!experiment.only)
        return EXIT_BAD_INPUT;
    if (!experiment.matrix && !experiment.local)
        experiment.matrix = g_strdup("default");

    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan || !controller_check_capacity(plan, error))
        return EXIT_BAD_INPUT;
    clean_up_after_killed_runs();
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target =
        workspace ? experiment_target(&experiment, plan, workspace, error) : NULL;
    bool proven;
    if (!target || !debug_shell_run(plan, target, workspace->scratch, &proven, error))
        return EXIT_NOT_READY;
    return proven ? EXIT_DONE : EXIT_INCOMPLETE;
}
