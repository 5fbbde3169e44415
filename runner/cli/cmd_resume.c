/* labrun resume */
#include "base/message.h"
#include "base/units.h"
#include "cli/many_hosts.h"
#include "cli/slurm.h"
#include "postgres/connection.h"

static GStrv host_files_of(const CampaignRecord *campaign)
{
    if (!campaign->host_file)
        return NULL;
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    FOR_EACH (const MachineRecord, machine, campaign->machines)
        g_strv_builder_add(files, machine->host_file ?: campaign->host_file);
    if (campaign->machines->len == 0)
        g_strv_builder_add(files, campaign->host_file);
    return g_strv_builder_end(files);
}

/* The options that it was started with, as far as its saved matrix does not hold them. */
static Experiment experiment_of(const CampaignRecord *campaign, const char *folder, GStrv hosts)
{
    const Shard shard = campaign->shard;
    return (Experiment){
        .matrix_folder = folder,
        .seed = g_strdup(format_integer(campaign->seed).text),
        .shard = shard.count ? g_strdup_printf("%d/%d", shard.number, shard.count) : NULL,
        .local = streq(campaign->target, "local"),
        .accel_name = streq(campaign->target, "vm") ? g_strdup(campaign->accelerator) : NULL,
        .libvirt_uri = g_strdup(campaign->libvirt_uri),
        .hosts = hosts ? g_strdupv(hosts) : host_files_of(campaign),
    };
}

static bool check_has_begun(const char *folder, GError **error)
{
    g_autofree char *database = path_join(folder, STORE_FILE);
    return file_exists(database) ||
           fail(error, ERROR_INPUT,
                "there is no %s" HINT "name a results folder. A campaign that ended before its "
                "first trial has none: give its command again",
                database);
}

static bool check_may_move(const CampaignRecord *campaign, GError **error)
{
    return (campaign->host_file && campaign->machines->len > 0) ||
           fail(error, ERROR_INPUT,
                "only a shard on a host, or a campaign on several, can go on with other hosts" HINT
                "leave out --host");
}

static bool go_on(const CampaignOptions *campaign_options, Experiment *experiment, Plan *plan,
                  Campaign *campaign, GError **error)
{
    g_autoptr(CampaignProgress) campaign_progress =
        campaign_progress_new(plan, campaign->results, campaign->earlier);
    const unsigned unfinished =
        campaign_progress_count_unfinished(campaign_progress, plan_rounds(plan));
    say("%s: %u of %s to go", plan->matrix->name, unfinished,
        format_count(plan_trial_count(plan), "trial").text);
    results_lock_end_leftovers(campaign->results_lock);
    if (experiment_has_many_hosts(experiment))
        return many_hosts_run(campaign_options, experiment, plan, campaign, error);
    return (!experiment->host || experiment_restore_host(experiment, error)) &&
           (unfinished == 0 || run_and_report(campaign_options, experiment, plan, campaign, error));
}

ExitCode command_resume(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(CampaignOptions) campaign_options = {0};
    g_auto(GStrv) hosts = NULL;
    const GOptionEntry entries[] = {
        {"host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hosts,
         "go on with this host, not those that it had; may be repeated", "NAME"},
        CAMPAIGN_OPTIONS(&campaign_options),
        {0},
    };
    const Usage usage = {
        .synopsis = "resume DIR [OPTIONS]",
        .summary = "Runs the trials that an interrupted or killed campaign still lacks, and prints "
                   "its report. Refuses if its software or its machine has changed. For a Slurm "
                   "campaign, submits the unfinished shards again.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true};
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands || !campaign_options_read(&campaign_options, error))
        return EXIT_BAD_INPUT;
    char *folder = operands[0];
    if (!hosts && slurm_awaits_merge(folder))
        return slurm_submit_again(folder, &campaign_options, format, error) ? EXIT_DONE
                                                                            : EXIT_NOT_READY;

    g_autoptr(ResultsLock) results_lock =
        check_has_begun(folder, error) ? results_lock_take(folder, error) : NULL;
    g_autoptr(CampaignRecord) earlier = results_lock ? store_read(folder, error) : NULL;
    if (!earlier || (hosts && !check_may_move(earlier, error)))
        return EXIT_BAD_INPUT;
    g_auto(Experiment) experiment = experiment_of(earlier, folder, hosts);
    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;

    Campaign campaign = {.results = folder, .earlier = earlier, .results_lock = results_lock};
    if (!go_on(&campaign_options, &experiment, plan, &campaign, error))
        return EXIT_NOT_READY;
    g_clear_pointer(&results_lock, results_lock_release);
    return conclude_campaign(folder, format, error);
}
