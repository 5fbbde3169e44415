/* labrun history: lines up the campaigns of one experiment, and finds where the level changed. */
#include <stdio.h>

#include "base/wait.h"
#include "cli/cli.h"
#include "history/history.h"

ExitCode command_history(char *const *arguments, GError **error)
{
    g_autofree char *metric = NULL;
    const GOptionEntry options[] = {
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric, "follow this metric in every workload",
         "NAME"},
        {0},
    };
    const Usage usage = {
        .synopsis = "history DIR...",
        .summary = "Lines up campaigns of one experiment, as a nightly job makes them, and finds "
                   "where the level changed.",
        .options = options,
        .least_operands = 1,
        .most_operands = G_MAXINT,
        .prints_report = true,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;
    interrupt_exit_at_once(NULL);
    g_autoptr(History) history = history_new((const char *const *)operands, metric, error);
    if (!history)
        return EXIT_BAD_INPUT;
    g_autofree char *text = format == FORMAT_JSON ? history_json(history)
                            : format == FORMAT_CSV
                                ? history_csv(history)
                                : history_report(history, style_of_format(format));
    fputs(text, stdout);
    return EXIT_DONE;
}
