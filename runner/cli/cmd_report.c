/* `labrun report DIR`, the table of report formats, and the report that ends a campaign. */
#include "cli/cli.h"

#include "analysis/gate.h"
#include "base/file.h"
#include "base/message.h"
#include "base/wait.h"
#include "cli/cmd_bisect.h"
#include "fleet/slurm.h"
#include "html/html.h"
#include "report/finding.h"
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

/* A format has one of the two functions: the second if it also reads the results folder. */
static const struct {
    const char *name;
    char *(*render)(const Results *results);
    char *(*render_with_folder)(const Results *results, const char *folder);
} formats[] = {
    [FORMAT_TEXT] = {"text", .render = report_text},
    [FORMAT_JSON] = {"json", .render = report_json_text},
    [FORMAT_MARKDOWN] = {"md", .render = report_markdown},
    [FORMAT_HTML] = {"html", .render_with_folder = report_html},
    [FORMAT_CSV] = {"csv", .render = report_csv},
    [FORMAT_FOLDED] = {"folded", .render = report_folded},
};

const char *format_name(Format format)
{
    return format < G_N_ELEMENTS(formats) ? formats[format].name : NULL;
}

static ExitCode fail_gate(ExitCode code, const char *verdict, const Results *results,
                          const Comparison *deciding_comparison)
{
    g_autofree char *finding =
        deciding_comparison ? finding_sentence(results, deciding_comparison) : NULL;
    g_autofree char *reason = page_printable(finding ?: "Nothing was compared.");
    say("--fail-if-slower: %s. %s", verdict, reason);
    return code;
}

/* Missing trials outrank an open question, so that a CI job which tolerates 5 still sees them. */
static ExitCode apply_gate(const Results *results, ExitCode completeness)
{
    const Gate gate = results_gate(results);
    if (gate.outcome == GATE_SLOWER)
        return fail_gate(EXIT_SLOWER, "there is a slowdown", results, gate.deciding_comparison);
    if (completeness != EXIT_DONE) {
        say("--fail-if-slower: only %d of %d planned trials are good", results->good_trials,
            results->planned_trials);
        return completeness;
    }
    if (gate.deciding_comparison && gate.deciding_comparison->fault.kind != FAULT_NONE)
        return fail_gate(EXIT_MAYBE_SLOWER, "the variants did not do the same work", results,
                         gate.deciding_comparison);
    if (gate.deciding_comparison && gate.deciding_comparison->on_worst_machine)
        return fail_gate(EXIT_MAYBE_SLOWER, "a slowdown is not ruled out on every machine", results,
                         gate.deciding_comparison);
    if (gate.outcome == GATE_NOT_RULED_OUT)
        return fail_gate(EXIT_MAYBE_SLOWER, "a slowdown beyond the margin is not ruled out",
                         results, gate.deciding_comparison);
    return EXIT_DONE;
}

static bool check_gate_can_judge(const Results *results, GError **error)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (cell->metric->better == BETTER_NEITHER)
            return fail(error, ERROR_INPUT,
                        "--fail-if-slower cannot judge %s: neither more nor less is better" HINT
                        "choose another --metric",
                        cell->metric->name);
    return true;
}

/* Returns EXIT_INCOMPLETE if a planned trial has no good attempt. */
static ExitCode print_report(Results *results, const char *folder, Format format)
{
    /* The other formats are made to be passed on, to readers who have no such folder. */
    results->folder = format == FORMAT_TEXT ? folder : NULL;
    g_autofree char *text = formats[format].render
                                ? formats[format].render(results)
                                : formats[format].render_with_folder(results, folder);
    fputs(text, stdout);
    fflush(stdout); /* The gate's reason must come after the report in a log. */
    return results->good_trials < results->planned_trials ? EXIT_INCOMPLETE : EXIT_DONE;
}

static ExitCode report(const char *folder, const ReportOptions *options, GError **error)
{
    interrupt_exit_at_once(NULL);
    if (slurm_awaits_merge(folder)) {
        error_set(error, ERROR_INPUT,
                  "the Slurm jobs of %s have not been merged yet" HINT
                  "squeue lists the jobs that are left, and each folder in shards/ can be reported "
                  "on meanwhile; if "
                  "no job is left, see report.txt",
                  folder);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    if (!campaign)
        return EXIT_BAD_INPUT;
    g_autoptr(Results) results =
        results_of_metric(campaign, options->baseline, options->metric, error);
    if (!results || (options->fail_if_slower && !check_gate_can_judge(results, error)))
        return EXIT_BAD_INPUT;
    if (options->format == FORMAT_FOLDED && !report_can_fold(results, error))
        return EXIT_BAD_INPUT;
    const ExitCode completeness = print_report(results, folder, options->format);
    return options->fail_if_slower ? apply_gate(results, completeness) : completeness;
}

static bool write_warnings(const Results *results, const char *folder, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const char, warning, results->warnings) {
        g_autofree char *line = page_printable(warning);
        g_string_append_printf(text, "%s\n", line);
    }
    g_autofree char *path = path_join(folder, WARNINGS_FILE);
    return file_write(path, text->str, error) &&
           store_set_report_warnings(folder, results->warnings, error);
}

/* Slurm's merge job saves the report as text, which an extension would leave out of date. */
static bool renew_slurm_report(const Results *results, const char *folder, GError **error)
{
    g_autofree char *submission = path_join(folder, SUBMISSION_FILE);
    if (!campaign_was_extended(results->campaign) || !file_exists(submission))
        return true;
    g_autofree char *path = path_join(folder, "report.txt");
    g_autofree char *text = report_text(results);
    return file_write(path, text, error);
}

/* The results are safe by now, so failing here is no reason to withhold the printed report. */
static void save_report(const Results *results, const char *html, const char *folder)
{
    g_autoptr(GError) error = NULL;
    if (!write_warnings(results, folder, &error) || !renew_slurm_report(results, folder, &error))
        say_warning("%s", error->message);
    g_clear_error(&error);
    g_autofree char *path = path_join(folder, HTML_REPORT_FILE);
    if (file_write(path, html, &error))
        say("the report with charts is %s", path);
    else
        say_warning("%s", error->message);
}

const Style *style_of_format(Format format)
{
    return format == FORMAT_HTML       ? &html_style
           : format == FORMAT_MARKDOWN ? &markdown_style
                                       : &text_style;
}

ExitCode conclude_campaign(const char *folder, Format format, GError **error)
{
    progress_clear();
    g_autofree char *interrupt_message = g_strdup_printf(
        "labrun: interrupted, but the results are whole: labrun report %s\n", folder);
    interrupt_exit_at_once(interrupt_message);
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    g_autoptr(Results) results = campaign ? results_new(campaign, NULL, error) : NULL;
    g_autofree char *html = results ? report_html(results, folder) : NULL;

    /* A signal waits while files are written, and again while the caller cleans up. */
    interrupt_catch_signals();
    if (!results)
        return EXIT_BAD_INPUT;
    save_report(results, html, folder);
    interrupt_exit_at_once(interrupt_message);
    const ExitCode completeness = print_report(results, folder, format);
    interrupt_catch_signals();
    return completeness;
}

ExitCode command_report(char *const *arguments, GError **error)
{
    g_autofree char *baseline = NULL;
    g_autofree char *metric = NULL;
    gboolean fail_if_slower = false;
    const GOptionEntry options[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "compare with this variant instead of the first", "VARIANT"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
         "judge every workload by this metric, such as " METRIC_LATENCY_P99, "NAME"},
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
        .folds_stacks = true,
    };
    Format format = FORMAT_TEXT;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;
    if (bisection_exists(operands[0])) {
        const char *unfit = baseline         ? "--baseline"
                            : metric         ? "--metric"
                            : fail_if_slower ? "--fail-if-slower"
                                             : NULL;
        return report_bisection(operands[0], format, unfit, error);
    }
    return report(operands[0], &(ReportOptions){baseline, metric, format, fail_if_slower}, error);
}
