#include "cli/cli.h"

#include <stdio.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "campaign/campaign.h"
#include "campaign/results.h"
#include "cli/dry_run.h"
#include "cli/experiment.h"
#include "cli/run_host.h"
#include "plan/capacity.h"
#include "plan/estimate.h"
#include "postgres/connection.h"
#include "report/html.h"
#include "target/builds.h"
#include "target/vm.h"

typedef struct {
    Experiment experiment;
    char *out;
    gboolean dry_run;
    Format format;
} RunOptions;

static void run_options_clear(RunOptions *options)
{
    experiment_clear(&options->experiment);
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
    return operands != NULL;
}

static bool run_campaign(Experiment *experiment, Plan *plan, const char *results, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target = workspace ? experiment_target(experiment, workspace, error) : NULL;
    if (!target)
        return false;
    const double seconds = estimate_campaign_seconds(plan, experiment->accel);
    say("%s: %s, %s, seed %s; %s, about %s once prepared", plan->matrix->name,
        format_count(plan->variants->len, "variant").text,
        format_count(plan->matrix->rounds, "round").text, format_integer(plan->seed).text,
        target->accelerator ?: target->kind, format_duration(seconds).text);
    const CampaignOptions options = {results, workspace->scratch, seconds / plan->schedule->len};
    return campaign_run(plan, target, &options, error);
}

/* The results are safe by now, so failing here is no reason to withhold the printed report. */
static void save_html_report(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) campaign = store_read(folder, &error);
    g_autoptr(Results) results = campaign ? results_new(campaign, NULL, &error) : NULL;
    g_autofree char *html = results ? report_html(results, folder) : NULL;
    g_autofree char *path = path_join(folder, HTML_REPORT_FILE);
    if (html && file_write(path, html, &error))
        say("the report with charts is %s", path);
    else
        say_warning("%s", error->message);
}

ExitCode command_run(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(RunOptions) options = {0};
    if (!parse_options(arguments, &options, error))
        return EXIT_BAD_INPUT;
    char *const *hosts = options.experiment.hosts;
    g_autoptr(HostSettings) host = hosts ? host_settings_load(*hosts, error) : NULL;
    g_autoptr(Plan) plan = host || !hosts ? experiment_plan(&options.experiment, error) : NULL;
    if (!plan)
        return EXIT_BAD_INPUT;

    g_autofree char *results = g_strdup(options.out) ?: results_default_folder(plan->matrix);
    if (!results_check_free(results, error))
        return EXIT_NOT_READY;
    if (options.dry_run && host)
        return dry_run_on_host(plan, host, options.format, error) ? EXIT_DONE : EXIT_NOT_READY;
    if (options.dry_run) {
        if (!builds_check_sources(plan, error) ||
            (!options.experiment.local && !vm_check_controller(plan, error)))
            return EXIT_BAD_INPUT;
        /* Also where it does not fit: the plan is what shows how large a machine to look for. */
        print_dry_run(plan, accel_guess(options.experiment.accel), options.format);
        fflush(stdout);
        return controller_check_capacity(plan, error) ? EXIT_DONE : EXIT_NOT_READY;
    }

    if (!controller_check_capacity(plan, error) ||
        !(host ? run_on_host(plan, host, results, error)
               : run_campaign(&options.experiment, plan, results, error)))
        return EXIT_NOT_READY;
    progress_clear();
    save_warnings(results);
    save_html_report(results);
    return print_report(results, NULL, options.format, error);
}
