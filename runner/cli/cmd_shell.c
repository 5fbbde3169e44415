/* labrun shell: starts one variant, and opens a shell on it. */
#include "cli/campaign_options.h"
#include "postgres/connection.h"

ExitCode command_shell(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(ExperimentOptions) options = {0};
    Experiment *experiment = &options.experiment;
    g_autofree GOptionEntry *entries = experiment_options_entries(&options, false, NULL);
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
    experiment->only = cli_parse(&usage, arguments, &format, error);
    if (!experiment->only || !experiment_options_read(&options, error))
        return EXIT_BAD_INPUT;
    /* The default matrix varies the kernel, which takes a boot. */
    if (!experiment->matrix && experiment->target.kind->boots)
        experiment->matrix = g_strdup("default");

    g_autoptr(Plan) plan = experiment_plan(experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;
    bool proven;
    if (!experiment_open_shell(experiment, plan, &proven, error))
        return EXIT_NOT_READY;
    return proven ? EXIT_DONE : EXIT_INCOMPLETE;
}
