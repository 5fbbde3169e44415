#include "cli/cli.h"

#include <stdio.h>

#include "base/message.h"
#include "cli/conduct.h"
#include "cli/dry_run.h"
#include "cli/experiment.h"
#include "plan/capacity.h"
#include "postgres/connection.h"
#include "target/builds.h"
#include "target/local_system.h"
#include "target/vm.h"

typedef struct {
    Experiment experiment;
    Conduct conduct;
    char *out;
    gboolean dry_run;
    Format format;
} RunOptions;

static void run_options_clear(RunOptions *options)
{
    experiment_clear(&options->experiment);
    conduct_clear(&options->conduct);
    g_free(options->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

static bool parse_options(char *const *arguments, RunOptions *options, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    Experiment *chosen = &options->experiment;
    const GOptionEntry own[] = {
        {"host", 0, 0, texts, &chosen->hosts, "reboot this declared host in place of VMs", "NAME"},
        {"out", 0, 0, text, &options->out, "the results folder (results/NAME-DATE-TIME)", "DIR"},
        {"rounds", 0, 0, text, &chosen->rounds, "trials of each variant", "N"},
        {"duration", 0, 0, text, &chosen->duration, "of each measurement, such as 30s", "TIME"},
        {"seed", 0, 0, text, &chosen->seed, "for the order of trials (random)", "N"},
        {"only", 0, 0, texts, &chosen->only, "run this variant only; may be repeated", "VARIANT"},
        {"dry-run", 0, 0, flag, &options->dry_run, "check and print the plan; boot nothing", NULL},
        CONDUCT_OPTIONS(&options->conduct),
        {0},
    };
    g_autofree GOptionEntry *entries = experiment_options(chosen, own);
    const Usage usage = {
        .synopsis = "--matrix NAME|FILE|DIR",
        .summary = "Run a campaign, in VMs, on a host or on this machine, and print its report.",
        .options = entries,
        .prints_report = true};
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &options->format, error);
    if (operands && options->out && !*options->out)
        return fail(error, ERROR_INPUT, "--out is empty" HINT "name a folder");
    return operands && conduct_read_options(&options->conduct, error);
}

/* On a host, it logs in and checks, as a campaign does first. */
static bool dry_run(Experiment *experiment, Plan *plan, Format format, GError **error)
{
    if (!builds_check_sources(plan, error) ||
        (plan->matrix->target == TARGET_VM && !vm_check_controller(plan, error)))
        return false;
    if (experiment->local && !local_check_bindirs(plan, error))
        return false;
    if (experiment->host) {
        g_autoptr(Workspace) workspace = workspace_open(error);
        g_autoptr(Target) target =
            workspace ? experiment_target(experiment, plan, workspace, error) : NULL;
        if (!target)
            return false;
        progress_clear();
    }
    /* Also where it does not fit: the plan is what shows how large a machine to look for. */
    print_dry_run(plan, accel_guess(experiment->accel), format);
    fflush(stdout);
    return controller_check_capacity(plan, error);
}

ExitCode command_run(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(RunOptions) options = {0};
    if (!parse_options(arguments, &options, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Plan) plan = experiment_plan(&options.experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;

    if (!(options.out ? results_check_free(options.out, error)
                      : results_check_writable(DEFAULT_RESULTS_PARENT, error)))
        return EXIT_NOT_READY;
    if (options.dry_run)
        return dry_run(&options.experiment, plan, options.format, error) ? EXIT_DONE
                                                                         : EXIT_NOT_READY;
    Campaign campaign = {.results = g_strdup(options.out)};
    const bool finished =
        conduct_campaign(&options.conduct, &options.experiment, plan, &campaign, error);
    g_autofree char *results = campaign.results;
    return finished ? conclude_campaign(results, options.format, error) : EXIT_NOT_READY;
}
