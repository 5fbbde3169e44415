/* labrun extend: adds rounds to a finished campaign, or to the ends of a bisection. */
#include "cli/campaign_options.h"
#include "cli/cmd_bisect.h"
#include "fleet/fleet.h"
#include "fleet/slurm.h"
#include "postgres/connection.h"

static bool read_rounds(const char *text, int *rounds, GError **error)
{
    if (!text || g_ascii_strcasecmp(text, "auto") == 0)
        return true;
    int64_t count;
    if (!parse_integer(text, &count) || count < 1 || count > MOST_ROUNDS)
        return fail(error, ERROR_INPUT,
                    "--rounds %s is not valid" HINT
                    "give the number of rounds to add, from 1 to %d, or auto",
                    text, MOST_ROUNDS);
    *rounds = (int)count;
    return true;
}

static bool read_budget(const char *text, double *seconds, GError **error)
{
    return !text || (parse_duration(text, seconds) && *seconds > 0) ||
           fail(error, ERROR_INPUT,
                "--budget %s is not valid" HINT
                "give a time above zero with its unit, such as 30min",
                text);
}

/* Without --rounds and --budget, --profile adds no judged round, and so leaves the verdict alone.
 */
static bool read_profile(bool is_wanted, const char *text, Extension *extension, GError **error)
{
    int64_t count = is_wanted ? default_profile_rounds(extension->rounds) : 0;
    if (text && (!parse_integer(text, &count) || count < 1 || count > MOST_PROFILE_ROUNDS))
        return fail(error, ERROR_INPUT,
                    "--profile-rounds %s is not valid" HINT
                    "give the number of profiled rounds to add, from 1 to %d",
                    text, MOST_PROFILE_ROUNDS);
    extension->profile_rounds = (int)count;
    extension->adds_judged_rounds |= count == 0;
    return true;
}

static bool check_is_merged(const char *folder, GError **error)
{
    return !slurm_awaits_merge(folder) ||
           fail(error, ERROR_INPUT,
                "the Slurm jobs of %s have not been merged yet" HINT
                "wait for them, or submit the unfinished ones again with `labrun resume`",
                folder);
}

ExitCode command_extend(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(CampaignOptions) campaign_options = {0};
    g_autofree char *rounds = NULL;
    g_autofree char *budget = NULL;
    gboolean profile = false;
    g_autofree char *profile_rounds = NULL;
    g_auto(GStrv) hosts = NULL;
    const GOptionEntry entries[] = {
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &rounds,
         "the number to add; auto stops at a verdict (auto)", "N|auto"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget,
         "the time that the new rounds may take (for auto, the matrix's)", "TIME"},
        {"profile", 0, 0, G_OPTION_ARG_NONE, &profile,
         "add rounds that show where the time goes; alone, it adds no others", NULL},
        {"profile-rounds", 0, 0, G_OPTION_ARG_FILENAME, &profile_rounds,
         "the number of those rounds", "N"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hosts,
         "go on with this host, not those that it had; may be repeated", "NAME"},
        CAMPAIGN_OPTIONS(&campaign_options),
        {0},
    };
    const Usage usage = {
        .synopsis = "extend DIR [OPTIONS]",
        .summary = "Adds rounds to a finished campaign, and prints the report of all its rounds, "
                   "judged as a sequential campaign. Refuses if its software or its machine has "
                   "changed. For a bisection whose ends are not shown to differ, adds rounds to "
                   "them and goes on with its search.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true};
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    Extension extension = {.adds_judged_rounds = rounds || budget};
    if (!operands || !campaign_options_read(&campaign_options, error) ||
        !read_rounds(rounds, &extension.rounds, error) ||
        !read_budget(budget, &extension.budget_seconds, error) ||
        !read_profile(profile, profile_rounds, &extension, error) ||
        !check_is_merged(operands[0], error))
        return EXIT_BAD_INPUT;
    if (bisection_exists(operands[0]))
        return extend_bisection(operands[0], extension, &campaign_options, format,
                                extension.profile_rounds ? "--profile"
                                : hosts                  ? "--host"
                                                         : NULL,
                                error);
    if (!fleet_extend(operands[0], extension, hosts, &campaign_options, error))
        return EXIT_NOT_READY;
    return conclude_campaign(operands[0], format, error);
}
