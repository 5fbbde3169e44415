#include "report/compare.h"

#include <math.h>

#include "report/figures.h"
#include "report/page.h"

static void add_verdict(GString *sentence, const Contrast *contrast, double margin_pct)
{
    const char *subject = contrast->subject->name;
    const char *baseline = contrast->baseline->name;
    if (contrast->verdict == VERDICT_INCONCLUSIVE)
        g_string_append_printf(sentence, "%s against %s is inconclusive", subject, baseline);
    else if (contrast->verdict == VERDICT_EQUIVALENT)
        g_string_append_printf(sentence, "%s is equivalent to %s, within %g%%", subject, baseline,
                               margin_pct);
    else
        g_string_append_printf(sentence, "%s is %s than %s", subject,
                               verdict_name(contrast->verdict), baseline);
}

static void add_evidence(GString *sentence, const Contrast *contrast)
{
    const Estimate *estimate = &contrast->estimate;
    if (estimate->log_ratios.n == 0) {
        const RunGroup *empty =
            contrast->subject->values->len ? contrast->baseline : contrast->subject;
        g_string_append_printf(sentence, ": %s has no run that counts.", empty->name);
    } else if (isnan(estimate->p)) {
        g_string_append_printf(sentence,
                               ": %+.2f%%, but a single run cannot tell an effect from "
                               "noise. Repeat both several times.",
                               estimate->effect_pct);
    } else {
        g_string_append_printf(sentence, ": %+.2f%% (%+.2f%% to %+.2f%%), p %s%s.",
                               estimate->effect_pct, estimate->low_pct, estimate->high_pct,
                               contrast->p_adjusted < 0.001 ? "" : "= ",
                               format_p(contrast->p_adjusted).text);
    }
    if (conditions_conflict(&contrast->subject->conditions, &contrast->baseline->conditions))
        g_string_append(sentence, " Their conditions differ: see the warnings.");
    if (contrast->lost_to_correction)
        g_string_append(sentence, " The interval excludes zero, but among several comparisons "
                                  "chance alone does that too often to call it a result.");
    if (contrast->runs_needed > 0)
        g_string_append_printf(sentence, " A verdict would take about %d new runs of each.",
                               contrast->runs_needed);
}

static void add_answers(GString *page, const Findings *findings)
{
    if (findings->contrasts->len == 0)
        page_paragraph(page, "Nothing can be compared: one side has no run that counts.");
    FOR_EACH (const Contrast, contrast, findings->contrasts) {
        g_autofree char *conditions = conditions_describe(&contrast->shared);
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

static void add_groups(GString *page, const Findings *findings)
{
    page_heading(page, "Runs");
    g_autoptr(TextTable) table = text_table_new("lrrr");
    text_table_row(table, "group", "n", "mean tps", "sd", NULL);
    FOR_EACH (const RunGroup, group, findings->groups) {
        g_autofree char *conditions = conditions_describe(&group->conditions);
        g_autofree char *name = g_strconcat(group->name, *conditions ? ": " : "", conditions, NULL);
        text_table_row(table, name, format_integer(group->values->len).text,
                       format_tps(group->mean).text, format_percent(group->spread_pct).text, NULL);
    }
    page_table(page, table);
    page_paragraph(page,
                   "An effect compares geometric means, with Welch's 95%% interval. Intervals are "
                   "not adjusted for the number of comparisons; p is (Holm). Runs are taken as "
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
