/* labrun resume */
#include "base/message.h"
#include "base/units.h"
#include "campaign/remaining.h"
#include "campaign/results.h"
#include "cli/conduct.h"
#include "host/lease.h"
#include "postgres/connection.h"

/* The options that it was started with, as far as its saved matrix does not hold them. */
static Experiment experiment_of(const CampaignRecord *campaign, const char *folder)
{
    return (Experiment){
        .matrix_folder = folder,
        .seed = g_strdup(format_integer(campaign->seed).text),
        .local = streq(campaign->target, "local"),
        .accel_name = streq(campaign->target, "vm") ? g_strdup(campaign->accelerator) : NULL,
        .hosts = campaign->host_file ? g_strdupv((char **)ARGV(campaign->host_file)) : NULL,
    };
}

/* A killed campaign's test boot and changes are undone first, so that it starts as it did. */
static bool restore_host(const HostSettings *host, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autoptr(Link) link = link_new(host, workspace->runtime);
    bool was_held;
    return lease_restore(link, false, &was_held, error);
}

ExitCode command_resume(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    const Usage usage = {
        .synopsis = "resume DIR [OPTIONS]",
        .summary = "Runs the trials that an interrupted or killed campaign still lacks, and prints "
                   "its report. Refuses if its software or its machine has changed.",
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true};
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    const char *folder = operands[0];
    g_auto(Fd) lock = results_lock(folder, error);
    g_autoptr(CampaignRecord) earlier = lock >= 0 ? store_read(folder, error) : NULL;
    if (!earlier)
        return EXIT_BAD_INPUT;
    g_auto(Experiment) experiment = experiment_of(earlier, folder);
    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;

    g_autoptr(GArray) remaining = remaining_trials(plan, earlier);
    say("%s: %u of %s to go", plan->matrix->name, remaining->len,
        format_count(plan->schedule->len, "trial").text);
    journal_replay_abandoned();
    if ((experiment.host && !restore_host(experiment.host, error)) ||
        (remaining->len > 0 && !conduct_campaign(&experiment, plan, folder, earlier, error)))
        return EXIT_NOT_READY;
    return conclude_campaign(folder, format, error);
}
