#include "cli/cli.h"

#include <stdio.h>

#include "cli/dry_run.h"
#include "cli/many_hosts.h"
#include "cli/slurm.h"
#include "plan/estimate.h"
#include "postgres/connection.h"
#include "target/builds.h"

typedef struct {
    Experiment experiment;
    CampaignOptions campaign_options;
    SlurmOptions slurm;
    char *out;
    gboolean dry_run;
    Format format;
} RunOptions;

static void run_options_clear(RunOptions *options)
{
    experiment_clear(&options->experiment);
    campaign_options_clear(&options->campaign_options);
    slurm_options_clear(&options->slurm);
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
        {"host", 0, 0, texts, &chosen->hosts,
         "reboot this declared host in place of VMs; several share the rounds", "NAME"},
        {"out", 0, 0, text, &options->out, "the results folder (results/NAME-DATE-TIME)", "DIR"},
        {"rounds", 0, 0, text, &chosen->rounds, "trials of each variant", "N"},
        {"duration", 0, 0, text, &chosen->duration, "of each measurement, such as 30s", "TIME"},
        {"metric", 0, 0, text, &chosen->metric, "judge every workload by this metric", "NAME"},
        {"seed", 0, 0, text, &chosen->seed, "for the order of trials (random)", "N"},
        {"only", 0, 0, texts, &chosen->only, "run this variant only; may be repeated", "VARIANT"},
        {"shard", 0, 0, text, &chosen->shard, "run this share of the rounds; needs --seed", "K/N"},
        {"slurm", 0, 0, flag, &options->slurm.wanted, "submit the shards as a Slurm job array",
         NULL},
        {"shards", 0, 0, text, &options->slurm.shards, "for --slurm (one for each two rounds)",
         "N"},
        {"sbatch", 0, 0, texts, &options->slurm.sbatch, "pass this on to sbatch; may be repeated",
         "OPTION"},
        {"dry-run", 0, 0, flag, &options->dry_run, "check and print the plan; boot nothing", NULL},
        CAMPAIGN_OPTIONS(&options->campaign_options),
        {0},
    };
    g_autofree GOptionEntry *entries = experiment_options(chosen, own);
    const Usage usage = {
        .synopsis = "--matrix NAME|FILE|DIR",
        .summary = "Run a campaign, in VMs, on hosts or on this machine, and print its report.",
        .options = entries,
        .prints_report = true};
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &options->format, error);
    chosen->is_submitted = options->slurm.wanted;
    if (operands && options->out && !*options->out)
        return fail(error, ERROR_INPUT, "--out is empty" HINT "name a folder");
    return operands && campaign_options_read(&options->campaign_options, error) &&
           slurm_check_options(&options->slurm, chosen, error);
}

static bool check_targets(Experiment *experiment, Plan *plan, GError **error)
{
    if (experiment_has_many_hosts(experiment))
        return many_hosts_check(experiment, plan, error);
    return experiment_check_host(experiment, plan, error);
}

static bool dry_run(RunOptions *options, Plan *plan, GError **error)
{
    /* Under Slurm, this machine says nothing of the nodes. */
    const bool runs_here = !options->slurm.wanted;
    if (!builds_check_sources(plan, error) ||
        !(runs_here ? check_targets(&options->experiment, plan, error)
                    : slurm_check(&options->slurm, plan, options->out, error)))
        return false;
    /* Also where it does not fit: the plan is what shows how large a machine to look for. */
    print_dry_run(plan, accel_guess(options->experiment.target.accel), options->format);
    fflush(stdout);
    return !runs_here || controller_check_capacity(plan, error);
}

static ExitCode run(RunOptions *options, Plan *plan, GError **error)
{
    Experiment *experiment = &options->experiment;
    Campaign campaign = {.results = g_strdup(options->out)};
    const bool finished =
        experiment_has_many_hosts(experiment)
            ? many_hosts_run(&options->campaign_options, experiment, plan, &campaign, error)
            : run_and_report(&options->campaign_options, experiment, plan, &campaign, error);
    g_autofree char *results = campaign.results;
    return finished ? conclude_campaign(results, options->format, error) : EXIT_NOT_READY;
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
        return dry_run(&options, plan, error) ? EXIT_DONE : EXIT_NOT_READY;
    if (!options.slurm.wanted)
        return run(&options, plan, error);
    const SlurmRequest request = {&options.slurm, &options.experiment, &options.campaign_options,
                                  plan, options.out};
    return slurm_submit(&request, options.format, error) ? EXIT_DONE : EXIT_NOT_READY;
}
