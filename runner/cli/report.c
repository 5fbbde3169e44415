/* labrun report DIR */
#include "cli/cli.h"

#include "analysis/gate.h"
#include "base/file.h"
#include "base/message.h"
#include "cli/slurm.h"
#include "report/finding.h"
#include "report/html.h"
#include "report/page.h"
#include "report/report.h"
#include "store/store.h"

#define WARNINGS_FILE "warnings.txt"

typedef struct {
    const char *baseline;
    const char *metric;
    Format format;
    bool fail_if_slower;
} ReportOptions;

static char *render(const Results *results, const char *folder, Format format)
{
    switch (format) {
    case FORMAT_TEXT:
        return report_text(results);
    case FORMAT_MARKDOWN:
        return report_markdown(results);
    case FORMAT_HTML:
        return report_html(results, folder);
    case FORMAT_CSV:
        return report_csv(results);
    case FORMAT_JSON:
        break;
    }
    g_autoptr(json_t) document = report_json(results);
    return json_format(document);
}

static ExitCode refuse(ExitCode code, const char *verdict, const Results *results,
                       const Comparison *culprit)
{
    g_autofree char *finding = culprit ? finding_sentence(results, culprit) : NULL;
    g_autofree char *reason = page_printable(finding ?: "Nothing was compared.");
    say("--fail-if-slower: %s. %s", verdict, reason);
    return code;
}

/* Missing trials outrank an open question, so that a CI job which tolerates 5 still sees them. */
static ExitCode apply_gate(const Results *results, ExitCode completeness)
{
    const Gate gate = results_gate(results);
    if (gate.outcome == GATE_SLOWER)
        return refuse(EXIT_SLOWER, "there is a slowdown", results, gate.culprit);
    if (completeness != EXIT_DONE) {
        say("--fail-if-slower: only %d of %d planned trials are good", results->good_trials,
            results->planned_trials);
        return completeness;
    }
    if (gate.outcome == GATE_NOT_RULED_OUT)
        return refuse(EXIT_MAYBE_SLOWER, "a slowdown beyond the margin is not ruled out", results,
                      gate.culprit);
    return EXIT_DONE;
}

static ExitCode report(const char *folder, const ReportOptions *options, GError **error)
{
    if (slurm_awaits_merge(folder)) {
        error_set(error, ERROR_INPUT,
                  "the Slurm jobs of %s have not been merged yet" HINT
                  "squeue lists those that are left, and each of shards/* has a report so far; if "
                  "none is left, see report.txt",
                  folder);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    if (!campaign)
        return EXIT_BAD_INPUT;
    g_autoptr(Results) results =
        results_of_metric(campaign, options->baseline, options->metric, error);
    if (!results)
        return EXIT_BAD_INPUT;
    if (options->fail_if_slower && results->metric->better == BETTER_NEITHER) {
        error_set(error, ERROR_INPUT,
                  "--fail-if-slower cannot judge %s: neither more nor less is better" HINT
                  "choose another --metric",
                  results->metric->name);
        return EXIT_BAD_INPUT;
    }

    g_autofree char *text = render(results, folder, options->format);
    fputs(text, stdout);
    fflush(stdout); /* so that in a log, the gate's reason comes last */
    const ExitCode completeness =
        results->good_trials < results->planned_trials ? EXIT_INCOMPLETE : EXIT_DONE;
    return options->fail_if_slower ? apply_gate(results, completeness) : completeness;
}

ExitCode print_report(const char *folder, const char *baseline, Format format, GError **error)
{
    return report(folder, &(ReportOptions){.baseline = baseline, .format = format}, error);
}

static bool write_warnings(const char *folder, GError **error)
{
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    g_autoptr(Results) results = campaign ? results_new(campaign, NULL, error) : NULL;
    if (!results)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const char, warning, results->warnings) {
        g_autofree char *line = page_printable(warning);
        g_string_append_printf(text, "%s\n", line);
    }
    g_autofree char *path = path_join(folder, WARNINGS_FILE);
    return file_write(path, text->str, error) &&
           store_set_report_warnings(folder, results->warnings, error);
}

void save_warnings(const char *folder)
{
    g_autoptr(GError) error = NULL;
    if (!write_warnings(folder, &error))
        say_warning("%s", error->message);
}

ExitCode command_report(char *const *arguments, GError **error)
{
    g_autofree char *baseline = NULL;
    g_autofree char *metric = NULL;
    gboolean fail_if_slower = false;
    const GOptionEntry options[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "compare with this variant, not the first", "VARIANT"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
         "compare this, such as " METRIC_LATENCY_P99 ", not tps", "NAME"},
        {"fail-if-slower", 0, 0, G_OPTION_ARG_NONE, &fail_if_slower,
         "exit with 4 if something is slower than the baseline, and with 5 if a slowdown beyond "
         "the margin is not ruled out",
         NULL},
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
    return report(operands[0], &(ReportOptions){baseline, metric, format, fail_if_slower}, error);
}
