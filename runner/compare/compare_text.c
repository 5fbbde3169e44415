/* Prints the findings of `labrun compare` as text. */
#include "compare/findings.h"

#include <math.h>

#include "report/figures.h"
#include "report/page.h"

static void add_verdict(GString *sentence, const Contrast *contrast, double margin_pct)
{
    const char *subject = contrast->subject->name;
    const char *baseline = contrast->baseline->name;
    const MetricKind *metric = contrast->metric;
    if (contrast->fault)
        g_string_append_printf(sentence, "The sides did not do the same work: %s. ",
                               contrast->fault);
    if (contrast->test.verdict == VERDICT_INCONCLUSIVE)
        g_string_append_printf(sentence, "%s against %s is %sinconclusive", subject, baseline,
                               contrast->test.is_withheld ? "therefore " : "");
    else if (contrast->test.verdict == VERDICT_EQUIVALENT)
        g_string_append_printf(sentence, "%s is equivalent to %s", subject, baseline);
    else if (metric->is_throughput)
        g_string_append_printf(sentence, "%s is %s than %s", subject,
                               verdict_name(contrast->test.verdict), baseline);
    else
        g_string_append_printf(sentence, "%s is %s than %s", subject,
                               contrast->test.verdict == VERDICT_FASTER ? "better" : "worse",
                               baseline);
    if (!metric->is_throughput)
        g_string_append_printf(sentence, " in %s (%s is better)", metric->label,
                               metric->better == BETTER_LOWER ? "lower" : "higher");
    if (contrast->test.verdict == VERDICT_EQUIVALENT)
        g_string_append_printf(sentence, ", within %g%%", margin_pct);
    g_autofree char *differences = strings_join(contrast->differences, ", ");
    if (*differences)
        g_string_append_printf(sentence, ", but under different conditions (%s)", differences);
}

static void add_evidence(GString *sentence, const Contrast *contrast)
{
    const Estimate *estimate = &contrast->test.estimate;
    if (estimate->log_ratios.n == 0) {
        const RunGroup *empty =
            contrast->subject->runs->len ? contrast->baseline : contrast->subject;
        g_string_append_printf(sentence, ": %s has no run that counts.", empty->name);
    } else if (isnan(estimate->p)) {
        g_string_append_printf(sentence,
                               ": %+.2f%%, but a single run cannot tell an effect from "
                               "noise. Repeat both several times.",
                               estimate->effect_pct);
    } else {
        g_string_append_printf(sentence, ": %+.2f%% (%+.2f%% to %+.2f%%), p %s%s.",
                               estimate->effect_pct, estimate->low_pct, estimate->high_pct,
                               contrast->test.p_adjusted < 0.001 ? "" : "= ",
                               format_p(contrast->test.p_adjusted).text);
    }
    if (contrast->test.doubt == DOUBT_MANY_TESTS)
        g_string_append(sentence, " The interval excludes zero, but among several comparisons "
                                  "chance alone does that too often to call it a result.");
    if (contrast->test.rounds_needed > 0)
        g_string_append_printf(sentence, " A verdict would take about %d new runs of each.",
                               contrast->test.rounds_needed);
}

static void add_answers(GString *page, const Findings *findings)
{
    if (findings->contrasts->len == 0)
        page_paragraph(page, "Nothing can be compared: one side has no run that counts.");
    FOR_EACH (const Contrast, contrast, findings->contrasts) {
        const char *conditions = contrast->description;
        g_autoptr(GString) sentence = g_string_new(NULL);
        add_verdict(sentence, contrast, findings->margin_pct);
        add_evidence(sentence, contrast);
        const bool titled = *conditions && findings->contrasts->len > 1;
        page_gap(page);
        if (titled)
            page_line(page, "", "%s:", conditions);
        page_line(page, titled ? "  " : "", "%s", sentence->str);
    }
}

/* Means have five digits, so that two means give the effect as it is printed. */
static int decimals_of(double mean)
{
    return mean > 0 ? (int)CLAMP(4 - floor(log10(mean)), 1, 12) : 0;
}

static void add_groups(GString *page, const Findings *findings)
{
    page_heading(page, "Runs");
    g_autoptr(TextTable) table = text_table_new("lrrr");
    text_table_row(table, "group", "n", "mean", "sd", NULL);
    FOR_EACH (const RunGroup, group, findings->groups) {
        const char *conditions = group->description;
        const MetricKind *metric = &group->metric.kind;
        g_autofree char *name = g_strconcat(group->name, *conditions ? ": " : "", conditions, NULL);
        const bool has_unit = *metric->unit && group->runs->len > 0;
        g_autofree char *mean =
            g_strdup_printf("%.*f%s%s", decimals_of(group->geometric_mean), group->geometric_mean,
                            has_unit ? " " : "", has_unit ? metric->unit : "");
        text_table_row(table, name, format_integer(group->runs->len).text,
                       group->runs->len > 0 ? mean : NO_FIGURE,
                       format_percent(group->spread_pct).text, NULL);
    }
    page_table(page, table);
    page_paragraph(page,
                   "Means are geometric, and an effect compares them, with Welch's 95%% interval. "
                   "The p-values are adjusted for the number of comparisons by "
                   "Holm's method, but the intervals are not. Runs are taken as "
                   "independent: whatever else changed between the groups counts as an effect.");
}

static void add_rejections(GString *page, const Findings *findings)
{
    if (findings->rejected->len > 0)
        page_heading(page, "Rejected, and not counted");
    FOR_EACH (const Rejection, rejection, findings->rejected) {
        if (rejection->line > 0)
            page_line(page, "  * ", "%s:%d: %s", rejection->file, rejection->line,
                      rejection->reason);
        else
            page_line(page, "  * ", "%s: %s", rejection->file, rejection->reason);
    }
}

char *compare_text(const Findings *findings)
{
    GString *page = g_string_new(NULL);
    add_answers(page, findings);
    add_groups(page, findings);
    add_rejections(page, findings);
    if (findings->warnings->len > 0)
        page_heading(page, "Warnings");
    FOR_EACH (const char, warning, findings->warnings)
        page_line(page, "  * ", "%s", warning);
    return g_string_free(page, false);
}
