/* labrun compare: judges numbers that were measured elsewhere. */
#include "cli/cli.h"

#include "base/message.h"
#include "base/units.h"
#include "compare/findings.h"

#define DEFAULT_MARGIN "2%"

static bool parse_margin(const char *text, double *percent, GError **error)
{
    if (!parse_percent(text, percent) || *percent < 0 || *percent >= 100)
        return fail(error, ERROR_INPUT,
                    "--margin cannot be \"%s\"" HINT "give a percentage below 100, such as 2%%",
                    text);
    return true;
}

static bool parse_better(const char *text, Better *better, GError **error)
{
    if (text && !streq(text, "higher") && !streq(text, "lower"))
        return fail(error, ERROR_INPUT, "--better cannot be \"%s\"" HINT "give higher or lower",
                    text);
    if (text)
        *better = streq(text, "higher") ? BETTER_HIGHER : BETTER_LOWER;
    return true;
}

static Input *input_named(GPtrArray *inputs, const char *name, MetricRequest request)
{
    FOR_EACH (Input, known, inputs)
        if (streq(known->name, name))
            return known;
    Input *input = input_new(name, request);
    g_ptr_array_add(inputs, input);
    return input;
}

static bool read_operands(char *const *operands, MetricRequest request, GPtrArray *inputs,
                          GError **error)
{
    for (char *const *operand = operands; *operand; operand++) {
        g_auto(GStrv) parts = g_strsplit(*operand, "=", 2);
        if (g_strv_length(parts) < 2 || !*parts[0] || !*parts[1])
            return fail(error, ERROR_INPUT,
                        "\"%s\" is not NAME=PATH" HINT
                        "name each side, as in: labrun compare before=old.txt after=new.txt",
                        *operand);
        if (g_strv_contains((const char *const *)operand + 1, *operand))
            return fail(error, ERROR_INPUT, "%s is given twice" HINT "each run may count only once",
                        *operand);
        if (!input_read(input_named(inputs, parts[0], request), parts[1], error))
            return false;
    }
    if (inputs->len < 2)
        return fail(error, ERROR_INPUT,
                    "all the paths have the same name" HINT "give each side a name of its own");
    return true;
}

static ExitCode apply_gate(const Findings *findings)
{
    if (findings->gate == GATE_PASSED)
        return EXIT_DONE;
    if (findings->gate == GATE_SLOWER) {
        say("--fail-if-slower: %s is slower", findings->slower->subject->name);
        return EXIT_SLOWER;
    }
    say("--fail-if-slower: a slowdown beyond %g%% cannot be ruled out%s", findings->margin_pct,
        findings->sides_are_unlike ? ", since the sides did not run alike" : "");
    return EXIT_MAYBE_SLOWER;
}

static void print_findings(const Findings *findings, Format format)
{
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = compare_json(findings);
        json_print(document);
    } else {
        g_autofree char *text = compare_text(findings);
        fputs(text, stdout);
    }
}

ExitCode command_compare(char *const *arguments, GError **error)
{
    g_autofree char *margin = NULL;
    g_autofree char *metric = NULL;
    g_autofree char *better = NULL;
    gboolean fail_if_slower = false;
    const GOptionEntry options[] = {
        {"metric", 0, 0, G_OPTION_ARG_STRING, &metric,
         "judge this metric, or this column of a table (default tps; latency_ms under a rate "
         "limit)",
         "NAME"},
        {"better", 0, 0, G_OPTION_ARG_STRING, &better,
         "which numbers are better, where no heading tells", "higher|lower"},
        {"margin", 0, 0, G_OPTION_ARG_STRING, &margin,
         "smaller differences do not matter (default " DEFAULT_MARGIN ")", "PERCENT"},
        {"fail-if-slower", 0, 0, G_OPTION_ARG_NONE, &fail_if_slower,
         "exit with 4 if something is slower, or with 5 if a slowdown beyond the margin cannot be "
         "ruled out",
         NULL},
        {0},
    };
    const Usage usage = {
        .synopsis = "compare NAME=PATH NAME=PATH...",
        .summary =
            "Judges numbers that you already have. The first name is the baseline.\n"
            "A PATH holds pgbench's output, of any number of runs, or a table with a run in each "
            "row. It may also be a results folder, or DIR:VARIANT. Repeat a name to join several "
            "paths.",
        .options = options,
        .least_operands = 2,
        .most_operands = G_MAXINT,
    };
    Format format = FORMAT_TEXT;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    g_autoptr(GPtrArray) inputs = list_new(input_free);
    double margin_pct;
    MetricRequest request = {metric, BETTER_NEITHER};
    if (!operands || !parse_margin(margin ?: DEFAULT_MARGIN, &margin_pct, error) ||
        !parse_better(better, &request.better, error) ||
        !read_operands(operands, request, inputs, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Findings) findings = findings_new(inputs, margin_pct, error);
    if (!findings)
        return EXIT_BAD_INPUT;

    print_findings(findings, format);
    const ExitCode slowdown = fail_if_slower ? apply_gate(findings) : EXIT_DONE;
    if (slowdown == EXIT_SLOWER)
        return slowdown;
    return findings->rejected->len > 0 ? EXIT_INCOMPLETE : slowdown;
}
