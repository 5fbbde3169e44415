/* labrun resume: finishes a campaign or a bisection that was interrupted or killed. */
#include "cli/campaign_options.h"
#include "cli/cmd_bisect.h"
#include "cli/dry_run.h"
#include "fleet/fleet.h"
#include "fleet/slurm.h"
#include "postgres/connection.h"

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
        .summary =
            "Runs the trials that an interrupted or killed campaign still lacks, and prints "
            "its report. Refuses if its software or its machine has changed. For a Slurm "
            "campaign, submits the unfinished shards again. For a bisection, goes on with its "
            "search.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true};
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands || !campaign_options_read(&campaign_options, error))
        return EXIT_BAD_INPUT;
    char *folder = operands[0];
    if (bisection_exists(folder))
        return resume_bisection(folder, &campaign_options, format, hosts ? "--host" : NULL, error);
    if (!hosts && slurm_awaits_merge(folder)) {
        g_autoptr(Submission) submission = slurm_submit_again(folder, &campaign_options, error);
        if (!submission)
            return EXIT_NOT_READY;
        print_submission(submission, format);
        return EXIT_DONE;
    }
    if (!fleet_resume(folder, hosts, &campaign_options, error))
        return EXIT_NOT_READY;
    return conclude_campaign(folder, format, error);
}
