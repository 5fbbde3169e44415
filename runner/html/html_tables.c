/* The tables with a column for each variant: every metric, and the proof. */
#include "html/html_parts.h"

#include <math.h>

#include "base/metrics.h"
#include "base/text.h"
#include "html/chart.h"
#include "html/html_markup.h"
#include "report/figures.h"

/* Longer values, such as a cmdline, are only in each variant's own list of checks. */
#define LONGEST_IN_COLUMN 32
/* Less would read as 0.0%. */
#define LEAST_SPREAD_PCT 0.05

static void begin_table(Html *html, const GPtrArray *group)
{
    markup(html->page, "<div class='scroll'><table class='columns'><thead><tr><td></td>");
    FOR_EACH (const ShownVariant, variant, group)
        html_variant_heading(html, variant, "col");
    markup(html->page, "</tr></thead><tbody>\n");
}

static void end_table(Html *html)
{
    markup(html->page, "</tbody></table></div>\n");
}

/* Returns false, and writes nothing, where no variant has the metric. */
static bool add_metric(Html *html, const GPtrArray *group, const Cell *cell, const MetricKind *kind)
{
    g_autoptr(GString) row = g_string_new(NULL);
    bool known = false;
    markup(row, "<tr><th scope='row'>%s <small>%s</small></th>", kind->label, kind->unit);
    FOR_EACH (const ShownVariant, variant, group) {
        g_auto(Summary) summary =
            results_summarize(html->results, variant->result->record, cell, kind->name);
        known |= isfinite(summary.mean);
        g_auto(Summary) all =
            results_summarize(html->results, variant->result->record, cell, METRIC_TPS);
        markup(row, "<td>%s%s<small class='spread'>", summary.n > 0 && summary.n < all.n ? "~" : "",
               format_metric(kind, summary.mean).text);
        if (summary.spread_pct >= LEAST_SPREAD_PCT)
            markup(row, " ±%s", format_percent(summary.spread_pct).text);
        markup(row, "</small></td>");
    }
    markup(row, "</tr>\n");
    if (known)
        g_string_append(html->page, row->str);
    return known;
}

void html_metrics(Html *html)
{
    const Results *results = html->results;
    if (results->good_trials == 0 || results->cells->len == 0)
        return;
    html_section(html, "why", "Why");
    markup_note(html->page,
                "Arithmetic means over the good trials, ± the standard deviation between them; "
                "a ~ marks one that some trials lack. "
                "For a verdict on one, run labrun report with --metric.");

    g_autoptr(GPtrArray) groups = chart_groups(html->shown->variants);
    g_autoptr(GPtrArray) known = list_new(g_free);
    FOR_EACH (const Cell, cell, html->shown->cells) {
        html_fold_cell(html, cell);
        FOR_EACH (const GPtrArray, group, groups) {
            begin_table(html, group);
            for (const MetricKind *kind = metric_kinds; kind->name; kind++)
                if ((kind->comparable || streq(kind->name, METRIC_HUGE_PAGES) ||
                     streq(kind->name, METRIC_CHECKPOINTS)) &&
                    add_metric(html, group, cell, kind))
                    strings_add_once(known, kind->name);
            end_table(html);
        }
        html_fold_end(html);
    }

    g_autoptr(GPtrArray) missing = list_new(g_free);
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        if (kind->comparable && !strings_contain(known, kind->name))
            strings_add_once(missing, kind->label);
    g_autofree char *list = strings_join(missing, ", ");
    if (missing->len > 0)
        markup_note(html->page, "Not available: %s.", list);
    html_section_end(html);
}

/* Its first good trial; without one, the last that got as far as a check. */
static const TrialResult *shown_trial(const ShownVariant *variant)
{
    const TrialResult *shown = variant->result->first_good_trial;
    if (shown)
        return shown;
    FOR_EACH (const TrialResult, trial, variant->result->trials)
        if (trial->checks->len > 0)
            shown = trial;
    return shown;
}

/* Most things are checked again after each measurement: a failure matters most, then the first. */
static const Check *find_check(const TrialResult *trial, const char *subject)
{
    const Check *found = NULL;
    if (trial)
        FOR_EACH (const Check, check, trial->checks)
            if (streq(check->subject, subject) && (!found || (found->passed && !check->passed)))
                found = check;
    return found;
}

static bool tells_variants_apart(const Html *html, const Check *check)
{
    if (!check->subject || !check->expected || strlen(check->expected) > LONGEST_IN_COLUMN)
        return false;
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        const Check *other = find_check(variant->result->first_good_trial, check->subject);
        if (variant->result->first_good_trial &&
            (!other || !streq(other->expected, check->expected)))
            return true;
    }
    return !check->passed;
}

static GPtrArray *relevant_subjects(const Html *html)
{
    GPtrArray *subjects = list_new(g_free);
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        const TrialResult *trial = shown_trial(variant);
        if (trial)
            FOR_EACH (const Check, check, trial->checks)
                if (check == find_check(trial, check->subject) && tells_variants_apart(html, check))
                    strings_add_once(subjects, check->subject);
    }
    return subjects;
}

static void add_observed(GString *page, const Check *check)
{
    markup(page, "<span class='%s'>%s</span> %s", check->passed ? "passed" : "failed",
           check->passed ? "✓" : "✗", check->observed ?: NO_FIGURE);
}

static void add_proof_group(Html *html, const GPtrArray *group, const GPtrArray *subjects)
{
    GString *page = html->page;
    begin_table(html, group);
    markup(page, "<tr><th scope='row'>good trials</th>");
    FOR_EACH (const ShownVariant, variant, group)
        markup(page, "<td class='text'>%d of %d</td>", variant->result->good_rounds,
               html->results->planned_rounds);
    markup(page, "</tr>\n");
    FOR_EACH (const char, subject, subjects) {
        markup(page, "<tr><th scope='row'>%s</th>", subject);
        FOR_EACH (const ShownVariant, variant, group) {
            const Check *check = find_check(shown_trial(variant), subject);
            markup(page, "<td class='text'>");
            if (check) {
                add_observed(page, check);
                markup(page, "<small class='aside'>asked: %s</small>",
                       check->expected ?: NO_FIGURE);
            }
            markup(page, "</td>");
        }
        markup(page, "</tr>\n");
    }
    end_table(html);
}

static void add_all_checks(GString *page, const char *variant, const TrialResult *trial)
{
    markup(page,
           "<details class='minor'><summary>All checks of %s, in round %d</summary>\n"
           "<table class='checks'><thead><tr><th>check</th><th>asked</th><th>observed</th></tr>"
           "</thead><tbody>\n",
           variant, trial->record->round);
    FOR_EACH (const Check, check, trial->checks) {
        if (check != find_check(trial, check->subject))
            continue;
        markup(page, "<tr><th scope='row'>%s</th><td>%s</td><td>", check->subject ?: NO_FIGURE,
               check->expected ?: NO_FIGURE);
        add_observed(page, check);
        markup(page, "</td></tr>\n");
    }
    markup(page, "</tbody></table></details>\n");
}

void html_proof(Html *html)
{
    html_section(html, "proof", "Proof");
    markup_note(html->page,
                "A trial is good only if the kernel and the server show what was asked. These are "
                "the checks in which variants differ, from the first good trial of each, or else "
                "from a failed one.");
    g_autoptr(GPtrArray) subjects = relevant_subjects(html);
    g_autoptr(GPtrArray) groups = chart_groups(html->shown->variants);
    FOR_EACH (const GPtrArray, group, groups)
        add_proof_group(html, group, subjects);
    FOR_EACH (const ShownVariant, variant, html->shown->variants) {
        const TrialResult *trial = shown_trial(variant);
        if (trial && trial->checks->len > 0)
            add_all_checks(html->page, variant->name, trial);
    }
    html_section_end(html);
}
