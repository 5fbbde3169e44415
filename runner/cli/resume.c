/* labrun resume */
#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "campaign/remaining.h"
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

static bool check_has_begun(const char *folder, GError **error)
{
    g_autofree char *database = path_join(folder, STORE_FILE);
    return file_exists(database) ||
           fail(error, ERROR_INPUT,
                "there is no %s" HINT "name a results folder. A campaign that ended before its "
                "first trial has none: give its command again",
                database);
}

ExitCode command_resume(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(Conduct) conduct = {0};
    const GOptionEntry entries[] = {CONDUCT_OPTIONS(&conduct), {0}};
    const Usage usage = {
        .synopsis = "resume DIR [OPTIONS]",
        .summary = "Runs the trials that an interrupted or killed campaign still lacks, and prints "
                   "its report. Refuses if its software or its machine has changed.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true};
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands || !conduct_read_options(&conduct, error) || !check_has_begun(operands[0], error))
        return EXIT_BAD_INPUT;

    char *folder = operands[0];
    g_autoptr(Hold) hold = hold_take(folder, error);
    g_autoptr(CampaignRecord) earlier = hold ? store_read(folder, error) : NULL;
    if (!earlier)
        return EXIT_BAD_INPUT;
    g_auto(Experiment) experiment = experiment_of(earlier, folder);
    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan)
        return EXIT_BAD_INPUT;

    g_autoptr(GArray) remaining = remaining_trials(plan, folder, earlier);
    say("%s: %u of %s to go", plan->matrix->name, remaining->len,
        format_count(plan->schedule->len, "trial").text);
    hold_end_leftovers(hold);
    Campaign campaign = {.results = folder, .earlier = earlier, .hold = hold};
    if ((experiment.host && !restore_host(experiment.host, error)) ||
        (remaining->len > 0 && !conduct_campaign(&conduct, &experiment, plan, &campaign, error)))
        return EXIT_NOT_READY;
    return conclude_campaign(folder, format, error);
}
