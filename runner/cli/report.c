/* labrun report DIR */
#include "cli/cli.h"

#include "report/report.h"
#include "store/store.h"

ExitCode print_report(const char *folder, const char *baseline, Format format, GError **error)
{
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    if (!campaign)
        return EXIT_BAD_INPUT;
    g_autoptr(Results) results = results_new(campaign, baseline, error);
    if (!results)
        return EXIT_BAD_INPUT;

    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = report_json(results);
        json_print(document);
    } else {
        g_autofree char *text = report_text(results);
        fputs(text, stdout);
    }
    return results->good_trials < results->planned_trials ? EXIT_INCOMPLETE : EXIT_DONE;
}

ExitCode command_report(char *const *arguments, GError **error)
{
    g_autofree char *baseline = NULL;
    const GOptionEntry options[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "Compare with this variant, not the first", "VARIANT"},
        {0},
    };
    const Usage usage = {
        .synopsis = "report DIR",
        .summary = "Print the report of a results folder, even while its campaign runs.",
        .options = options,
        .least_operands = 1,
        .most_operands = 1,
        .prints_report = true,
    };
    Format format = FORMAT_TEXT;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;
    return print_report(operands[0], baseline, format, error);
}
