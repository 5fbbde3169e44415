/* labrun merge: joins the shards of a campaign, and prints its report. */
#include "cli/cli.h"
#include "results/results_folder.h"

ExitCode command_merge(char *const *arguments, GError **error)
{
    g_autofree char *out = NULL;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "the new results folder", "DIR"},
        {0},
    };
    const Usage usage = {
        .synopsis = "merge DIR... --out DIR",
        .summary = "Joins the shards of one campaign into a new results folder, and prints its "
                   "report. The shards are not changed.",
        .options = options,
        .least_operands = 1,
        .most_operands = G_MAXINT,
        .prints_report = true,
    };
    Format format;
    g_auto(GStrv) folders = cli_parse(&usage, arguments, &format, error);
    if (!folders)
        return EXIT_BAD_INPUT;
    if (!out || !*out) {
        error_set(error, ERROR_INPUT, "--out is missing" HINT "usage: labrun %s", usage.synopsis);
        return EXIT_BAD_INPUT;
    }
    if (!merge_shards((const char *const *)folders, out, error))
        return EXIT_BAD_INPUT;
    return conclude_campaign(out, format, error);
}
