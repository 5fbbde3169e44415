/* labrun run: checks a matrix, and runs it or submits it to Slurm. */
#include <stdio.h>

#include "cli/campaign_options.h"
#include "cli/dry_run.h"
#include "fleet/fleet.h"
#include "fleet/slurm.h"
#include "plan/estimate.h"
#include "postgres/connection.h"
#include "target/builds.h"

typedef struct {
    ExperimentOptions shared;
    CampaignOptions campaign_options;
    char *out;
    gboolean dry_run;
    gboolean slurm;
    char *shards;
    GStrv sbatch;
    Format format;
} RunOptions;

static void run_options_clear(RunOptions *options)
{
    experiment_options_clear(&options->shared);
    campaign_options_clear(&options->campaign_options);
    g_free(options->out);
    g_free(options->shards);
    g_strfreev(options->sbatch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

static bool check_slurm_options(const RunOptions *options, GError **error)
{
    const Experiment *experiment = &options->shared.experiment;
    if (!options->slurm)
        return !(options->shards || options->sbatch) ||
               fail(error, ERROR_INPUT,
                    "--shards and --sbatch are for --slurm" HINT
                    "add --slurm; or, to run one shard here, give --shard K/N");
    if (!experiment->target.kind->runs_on_controller)
        return fail(error, ERROR_INPUT,
                    "--slurm does not go with --%s: a job cannot reboot its node" HINT
                    "let the jobs run VMs, or give --local",
                    experiment->target.kind->option);
    if (experiment->shard)
        return fail(error, ERROR_INPUT,
                    "--slurm submits every shard, so it does not go with --shard" HINT
                    "--shards N sets how many shards there are");
    for (char **option = options->sbatch; option && *option; option++)
        if (**option != '-')
            return fail(error, ERROR_INPUT,
                        "--sbatch %s is no option" HINT "write it as --sbatch=--partition=NAME",
                        *option);
    return true;
}

static bool parse_options(char *const *arguments, RunOptions *options, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    Experiment *chosen = &options->shared.experiment;
    const GOptionEntry own[] = {
        {"vary", 0, 0, texts, &chosen->varies, "compare a setting's values; may be repeated",
         "NAME=A,B,..."},
        {"script", 0, 0, texts, &chosen->scripts, "the pgbench script to run; may be repeated",
         "NAME|FILE"},
        {"query", 0, 0, text, &chosen->query, "the SQL to time, in place of a script", "SQL|FILE"},
        {"setup", 0, 0, text, &chosen->setup, "the SQL or the dump that makes the data", "FILE"},
        {"out", 0, 0, text, &options->out, "the results folder (results/NAME-DATE-TIME)", "DIR"},
        {"rounds", 0, 0, text, &chosen->rounds, "trials of each variant; auto stops at a verdict",
         "N|auto"},
        {"budget", 0, 0, text, &chosen->budget, "the time that --rounds auto may take (1h)",
         "TIME"},
        {"slice", 0, 0, text, &chosen->slice, "alternate the load between the variants",
         "off|auto|TIME"},
        {"profile", 0, 0, flag, &chosen->profile, "add rounds that show where the time goes", NULL},
        {"profile-rounds", 0, 0, text, &chosen->profile_rounds, "the number of those rounds", "N"},
        {"duration", 0, 0, text, &chosen->duration, "of each measurement, such as 30s", "TIME"},
        {"metric", 0, 0, text, &chosen->metric, "judge every workload by this metric", "NAME"},
        {"seed", 0, 0, text, &chosen->seed, "for the order of trials (random)", "N"},
        {"only", 0, 0, texts, &chosen->only, "run this variant only; may be repeated", "VARIANT"},
        {"shard", 0, 0, text, &chosen->shard, "run this share of the rounds; needs --seed", "K/N"},
        {"slurm", 0, 0, flag, &options->slurm, "submit the shards as a Slurm job array", NULL},
        {"shards", 0, 0, text, &options->shards, "for --slurm (one for each two rounds)", "N"},
        {"sbatch", 0, 0, texts, &options->sbatch, "pass this on to sbatch; may be repeated",
         "OPTION"},
        {"dry-run", 0, 0, flag, &options->dry_run, "check and print the plan; boot nothing", NULL},
        CAMPAIGN_OPTIONS(&options->campaign_options),
        {0},
    };
    g_autofree GOptionEntry *entries = experiment_options_entries(&options->shared, true, own);
    const Usage usage = {
        .synopsis = "--matrix NAME|FILE|DIR",
        .summary = "Run a campaign, in VMs, on hosts or on this machine, and print its report.",
        .options = entries,
        .prints_report = true};
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &options->format, error);
    chosen->target.is_submitted = options->slurm;
    if (operands && options->out && !*options->out)
        return fail(error, ERROR_INPUT, "--out is empty" HINT "name a folder");
    return operands && campaign_options_read(&options->campaign_options, error) &&
           experiment_options_read(&options->shared, error) && check_slurm_options(options, error);
}

static SlurmRequest slurm_request(const RunOptions *options, const Plan *plan)
{
    return (SlurmRequest){
        .experiment = &options->shared.experiment,
        .plan = plan,
        .campaign_options = &options->campaign_options,
        .out = options->out,
        .shards = options->shards,
        .sbatch = (const char *const *)options->sbatch,
    };
}

static bool dry_run(RunOptions *options, Plan *plan, GError **error)
{
    Experiment *experiment = &options->shared.experiment;
    const SlurmRequest request = slurm_request(options, plan);
    if (!builds_check_sources(plan, error) || !plan_check_carried_programs(plan, error))
        return false;
    /* Under Slurm this machine is not checked, since it says nothing of the nodes. */
    if (!(options->slurm ? slurm_check(&request, error) : fleet_check(experiment, plan, error)))
        return false;
    if (!options->slurm && plan->target_kind->runs_on_controller &&
        !plan_fit_slices(plan, 0, error))
        return false;
    /* A plan that is too large is printed too, since it shows how large a machine it needs. */
    print_dry_run(plan, accel_guess(experiment->target.accel), options->format);
    fflush(stdout);
    return options->slurm || controller_check_capacity(plan, error);
}

static bool submit(const RunOptions *options, const Plan *plan, GError **error)
{
    const SlurmRequest request = slurm_request(options, plan);
    g_autoptr(Submission) submission = slurm_submit(&request, error);
    if (submission)
        print_submission(submission, options->format);
    return submission != NULL;
}

ExitCode command_run(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(RunOptions) options = {0};
    if (!parse_options(arguments, &options, error))
        return EXIT_BAD_INPUT;
    Experiment *experiment = &options.shared.experiment;
    g_autoptr(Plan) plan = experiment_plan(experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;

    if (!(options.out ? results_check_free(options.out, error)
                      : results_check_writable(DEFAULT_RESULTS_PARENT, error)))
        return EXIT_NOT_READY;
    if (options.dry_run)
        return dry_run(&options, plan, error) ? EXIT_DONE : EXIT_NOT_READY;
    if (options.slurm)
        return submit(&options, plan, error) ? EXIT_DONE : EXIT_NOT_READY;
    if (!fleet_run(experiment, plan, &options.campaign_options, &options.out, error))
        return EXIT_NOT_READY;
    return conclude_campaign(options.out, options.format, error);
}
