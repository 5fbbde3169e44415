/* The report of a bisection for people: as text for a mail, as Markdown, and as a page. */
#include "bisect/bisection_report.h"

#include <math.h>

#include "base/text.h"
#include "html/chart.h"
#include "html/html.h"
#include "report/figures.h"
#include "report/text_chart.h"

#define MOST_SUSPECTS_SHOWN 20
/* Noise alone can take a share this far over 100%. */
#define MOST_PLAIN_SHARE_PCT 150
/* A smaller change would be printed as 0.0%. */
#define LEAST_SHOWN_PCT 0.05

const char *step_outcome(const BisectStep *step)
{
    static const char *const sides[] = {
        [SIDE_BEFORE] = "good", [SIDE_AFTER] = "bad", [SIDE_BETWEEN] = "between"};
    if (step->failure)
        return step->broken != NO_CANDIDATE ? "skipped" : "failed";
    return step->kind == STEP_CANDIDATE ? sides[step->side] : verdict_name(step->verdict);
}

const Candidate *step_subject(const Bisection *bisection, const BisectStep *step)
{
    if (step->broken != NO_CANDIDATE)
        return bisection_candidate(bisection, step->broken);
    return bisection_candidate(
        bisection, step->candidates[step->kind == STEP_CANDIDATE ? ROLE_MIDDLE : ROLE_AFTER]);
}

static void add_steps_of_line(GPtrArray *suspects, const Bisection *bisection, const GArray *line)
{
    for (unsigned place = 1; place < line->len; place++) {
        const CandidateId id =
            later_commit(bisection->candidates, line_at(line, place - 1), line_at(line, place));
        g_ptr_array_add(suspects, bisection->candidates->pdata[id]);
    }
}

GPtrArray *finding_suspects(const Bisection *bisection, const BisectFinding *finding)
{
    GPtrArray *suspects = g_ptr_array_new();
    add_steps_of_line(suspects, bisection, finding->suspects);
    FOR_EACH (const GArray, line, finding->open_branches)
        add_steps_of_line(suspects, bisection, line);
    return suspects;
}

bool finding_is_lacking(const Bisection *bisection, const BisectFinding *finding)
{
    const GArray *line = finding->suspects;
    const CandidateId last = line_at(line, line->len - 1);
    return later_commit(bisection->candidates, line_at(line, line->len - 2), last) != last;
}

static const char *noun_of(const Bisection *bisection)
{
    return candidate_kinds[bisection->kind].noun;
}

static const char *label_at(const Bisection *bisection, const GArray *line, unsigned place)
{
    return bisection_candidate(bisection, line_at(line, place))->label;
}

static const char *bad_label(const Bisection *bisection)
{
    return label_at(bisection, bisection->line, bisection->line->len - 1);
}

/* "the throughput of read", with the cell if the search follows only one. */
static char *name_figure(const Focus *focus)
{
    if (!focus->scale)
        return g_strdup_printf("the %s of %s", focus->metric->label, focus->workload);
    g_autofree char *cell = cell_name(
        &(Cell){.workload = focus->workload, .scale = focus->scale, .clients = focus->clients});
    return g_strdup_printf("the %s (%s)", focus->metric->label, cell);
}

/* "-5.1% (-6.0% to -4.2%)" */
static char *quote_change(Change change)
{
    return g_strdup_printf("%s (%s)", format_effect(change.effect_pct).text,
                           isnan(change.low_pct)
                               ? "no interval"
                               : format_interval(change.low_pct, change.high_pct).text);
}

static char *name_suspects(const Bisection *bisection, const BisectFinding *finding)
{
    g_autoptr(GPtrArray) suspects = finding_suspects(bisection, finding);
    const unsigned count = suspects->len;
    if (count > 1)
        return g_strdup_printf("one of %s", format_count(count, noun_of(bisection)).text);
    return g_strdup_printf("the %s%s %s",
                           finding_is_lacking(bisection, finding) ? "lack of the " : "",
                           noun_of(bisection), ((const Candidate *)suspects->pdata[0])->label);
}

static char *summarize_findings(const Bisection *bisection, const char *figure)
{
    const Search *search = &bisection->search;
    g_autoptr(GPtrArray) causes = list_new(g_free);
    FOR_EACH_VALUE (const BisectFinding, finding, search->findings)
        if (finding_is_cause(finding))
            g_ptr_array_add(causes, name_suspects(bisection, finding));
    g_autofree char *list = strings_join(causes, " and ");
    g_autofree char *whole = quote_change(search->whole);
    g_autofree char *ending =
        !search->is_finished ? g_strdup("The search is not finished.")
        : causes->len == 0 ? g_strdup_printf("No %s is confirmed as its cause.", noun_of(bisection))
                           : g_strdup_printf("The search traces it to %s.", list);
    return g_strdup_printf("From %s to %s, %s changes by %s. %s",
                           label_at(bisection, bisection->line, 0), bad_label(bisection), figure,
                           whole, ending);
}

static char *summarize(const Bisection *bisection)
{
    const Search *search = &bisection->search;
    const char *noun = noun_of(bisection);
    if (search->steps->len == 0)
        return g_strdup("The search is not finished: the two ends have not been compared yet.");
    const BisectStep *ends = search->steps->pdata[0];
    if (ends->failure)
        return g_strdup_printf("The two ends cannot be compared, so no %s is named.", noun);
    g_autofree char *figure = name_figure(&bisection->focus);
    if (search->direction)
        return summarize_findings(bisection, figure);
    g_autofree char *whole = quote_change(search->whole);
    if (ends->verdict == VERDICT_EQUIVALENT)
        return g_strdup_printf("The two ends do not differ, so no %s is named. The change in %s is "
                               "%s, which is within the margin of %g%%.",
                               noun, figure, whole,
                               stats_margin_pct(&ends->estimate, ends->margin_pct));
    return g_strdup_printf("The two ends are not shown to differ, so no %s is named. After %s, the "
                           "change in %s is %s.",
                           noun, format_count(ends->rounds->len, "round").text, figure, whole);
}

static void add_advice(Document *document, const Bisection *bisection)
{
    const Search *search = &bisection->search;
    const BisectStep *ends = search->steps->len > 0 ? search->steps->pdata[0] : NULL;
    if (!search->is_finished || !ends)
        document_paragraph(document, "If it no longer runs, `labrun resume` finishes it.");
    else if (ends->failure)
        document->style->block(document->page, ends->failure);
    else if (ends->verdict == VERDICT_EQUIVALENT)
        document_paragraph(document, "To seek a smaller change, lower `margin`.");
    else if (ends->verdict == VERDICT_INCONCLUSIVE)
        document_paragraph(document, "More rounds could still show a difference. `labrun extend` "
                                     "adds them, and then goes on with the search.");
    if (ends && ends->verdict == VERDICT_FASTER &&
        bisection->focus.metric->better != BETTER_NEITHER)
        document_paragraph(document, "That change is a gain: the bad end is the better one.");
}

static void add_suspects(Document *document, const BisectFinding *finding,
                         const GPtrArray *suspects)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    FOR_EACH (const Candidate, suspect, suspects)
        if (lines->len < MOST_SUSPECTS_SHOWN)
            strings_add(lines, "%s %s", suspect->subject ? suspect->label : suspect->name,
                        suspect->subject ?: "");
    if (suspects->len > MOST_SUSPECTS_SHOWN)
        strings_add(lines, "and %u more, which --format json has",
                    suspects->len - MOST_SUSPECTS_SHOWN);
    document_paragraph(document, "The search cannot tell these apart, since it could %s:",
                       finding->open_branches->len > 0
                           ? "neither find the change in the merged branch nor rule it out there"
                           : "not measure them one by one");
    document_list(document, lines);
    page_gap(document->page);
}

static const char *heading_of(const BisectFinding *finding)
{
    if (!finding->is_confirmed)
        return "Not confirmed";
    if (!finding_is_cause(finding))
        return finding->is_opposite ? "Opposite change" : "Undone later";
    return finding_is_culprit(finding) ? "Culprit" : "Narrowed";
}

static void add_finding(Document *document, const Bisection *bisection,
                        const BisectFinding *finding)
{
    const BisectStep *confirmation = finding->confirmation;
    const bool is_single = finding_has_one_suspect(finding);
    g_autoptr(GPtrArray) suspects = finding_suspects(bisection, finding);
    const Candidate *suspect = suspects->pdata[0];
    const ShortText count = format_count(suspects->len, noun_of(bisection));
    g_autofree char *title =
        g_strdup_printf("%s: %s", heading_of(finding), is_single ? suspect->label : count.text);
    g_autofree char *id = g_strdup_printf("finding-%s", suspect->label);
    document->style->section(document, id, title);

    g_autoptr(GPtrArray) facts = facts_new();
    if (is_single) {
        facts_add(facts, noun_of(bisection), suspect->name);
        facts_add(facts, "subject", suspect->subject);
        facts_add(facts, "author", suspect->author);
        facts_add(facts, "date", suspect->date);
    } else {
        add_suspects(document, finding, suspects);
    }
    if (finding->merge != NO_CANDIDATE)
        facts_add(facts, "merged in", bisection_candidate(bisection, finding->merge)->label);
    g_autofree char *change = quote_change(change_of(&confirmation->estimate));
    g_autofree char *effect = g_strdup_printf(
        "%s from %s to %s, in a fresh campaign of %s: %s", change,
        label_at(bisection, finding->suspects, 0), step_subject(bisection, confirmation)->label,
        format_count(confirmation->rounds->len, "round").text, step_outcome(confirmation));
    g_autofree char *share = g_strdup_printf("%.0f%% of the whole change%s", finding->share_pct,
                                             finding->share_pct > MOST_PLAIN_SHARE_PCT
                                                 ? "; other changes seem to make up for the excess"
                                                 : "");
    facts_add(facts, "effect", confirmation->failure ?: effect);
    facts_add(facts, "explains", finding_is_cause(finding) ? share : NULL);
    facts_add(facts, "results", confirmation->folder);
    document->style->facts(document->page, facts);

    if (finding_is_lacking(bisection, finding))
        document_paragraph(document,
                           "This lies on the good end's own branch, and the bad end lacks "
                           "it. The effect is that of going without it.");
    if (finding_is_culprit(finding) && suspect->parents && strchr(suspect->parents, ' '))
        document_paragraph(document,
                           "This commit is a merge, and its branches alone lack the change.");
    if (!finding->is_confirmed)
        document_paragraph(document,
                           "The steps led here, but that is no proof. The change may be "
                           "spread over many %ss, or be too small for the noise.",
                           noun_of(bisection));
}

static void add_left(Document *document, const Search *search)
{
    bool has_cause = false;
    FOR_EACH_VALUE (const BisectFinding, finding, search->findings)
        has_cause |= finding->is_confirmed;
    if (!has_cause || !search->is_finished)
        return;
    g_autofree char *left = quote_change(search->left);
    if (search->left.low_pct > LEAST_SHOWN_PCT || search->left.high_pct < -LEAST_SHOWN_PCT)
        document_paragraph(document, "That is not all: a change of %s is left unexplained.", left);
    else
        document_paragraph(document, "What is left, %s, is not shown to differ from zero.", left);
}

static void draw_in_text(Document *document, const Bisection *bisection)
{
    Extent extent = EXTENT_EMPTY;
    FOR_EACH_VALUE (const Level, level, bisection->search.levels)
        extent_add(&extent, level->change.effect_pct);
    g_autoptr(TextTable) table = text_table_new("lrrl");
    text_table_row(table, noun_of(bisection), "place", "effect", "with its 95% interval", NULL);
    FOR_EACH_VALUE (const Level, level, bisection->search.levels) {
        const Change *change = &level->change;
        text_table_row(table, bisection_candidate(bisection, level->candidate)->label,
                       format_integer(level->place).text, format_effect(change->effect_pct).text,
                       format_strip(extent.low, extent.high, change->low_pct, change->effect_pct,
                                    change->high_pct)
                           .text,
                       NULL);
    }
    document_text_chart(document, table);
}

static void draw_in_page(Document *document, const Bisection *bisection)
{
    g_autofree char *figure = name_figure(&bisection->focus);
    g_autofree char *x_label = g_strdup_printf("%ss after the good end", noun_of(bisection));
    g_autoptr(Chart) chart = chart_new("Change against the good end", x_label, "%");
    chart->subtitle = g_strdup(figure);
    chart->ring_label = "culprit, or the merge that brought it";
    Series *series = chart_add_series(chart, "measured, with its 95% interval");
    series->style = 1;
    FOR_EACH_VALUE (const Level, level, bisection->search.levels) {
        const Change *change = &level->change;
        spots_add(series->line, level->place, change->effect_pct);
        series_add_stroke(series, (Coordinates){level->place, change->low_pct},
                          (Coordinates){level->place, change->high_pct});
        FOR_EACH_VALUE (const BisectFinding, finding, bisection->search.findings)
            if (finding_is_culprit(finding) && (finding->merge == level->candidate ||
                                                line_at(finding->suspects, 1) == level->candidate))
                spots_add(series->rings, level->place, change->effect_pct);
    }
    chart_draw(document->page, chart);
}

static void add_steps(Document *document, const Bisection *bisection)
{
    const Search *search = &bisection->search;
    document->style->section(document, "steps", "Steps");
    g_autoptr(TextTable) table = text_table_new("llrrl");
    text_table_row(table, "measured", "against", "rounds", "effect", "outcome", NULL);
    FOR_EACH (const BisectStep, step, search->steps) {
        g_autofree char *name =
            g_strdup_printf("%u. %s", table->rows->len, step_subject(bisection, step)->label);
        text_table_row(table, name,
                       bisection_candidate(bisection, step->candidates[ROLE_BEFORE])->label,
                       format_positive((int)step->rounds->len).text,
                       format_effect(step->failure ? NAN : step->estimate.effect_pct).text,
                       step_outcome(step), NULL);
    }
    document->style->table(document->page, table);
    document_paragraph(document, "The search of %s took %s and %s, with its builds.",
                       format_count(bisection->line->len - 1, noun_of(bisection)).text,
                       format_count(search->trials, "trial").text,
                       format_duration(search->seconds).text);
}

static void add_skipped(Document *document, const Bisection *bisection)
{
    bool has_section = false;
    FOR_EACH (const BisectStep, step, bisection->search.steps) {
        if (step->broken == NO_CANDIDATE)
            continue;
        if (!has_section)
            document->style->section(document, "skipped", "Skipped");
        has_section = true;
        const Candidate *candidate = step_subject(bisection, step);
        document_paragraph(document, "%s (%s):", candidate->label,
                           candidate->subject ?: candidate->name);
        document->style->block(document->page, step->failure);
    }
}

static void add_conditions(Document *document, const Bisection *bisection)
{
    if (bisection->warnings->len > 0)
        document->style->section(document, "warnings", "Warnings of the first step");
    document_list(document, bisection->warnings);
    document->style->section(document, "tested", "What was tested");
    g_autoptr(GPtrArray) facts = facts_new();
    const GArray *line = bisection->line;
    facts_add(facts, "good", bisection_candidate(bisection, line_at(line, 0))->name);
    facts_add(facts, "bad", bisection_candidate(bisection, line_at(line, line->len - 1))->name);
    FOR_EACH (const Pair, topic, bisection->tested)
        facts_add(facts, topic->name, topic->value);
    document->style->facts(document->page, facts);
}

static void write_report(Document *document, const void *subject)
{
    const Bisection *bisection = subject;
    const Search *search = &bisection->search;
    g_autofree char *summary = summarize(bisection);
    document->style->summary(document->page, summary);
    add_advice(document, bisection);
    add_left(document, search);
    FOR_EACH_VALUE (const BisectFinding, finding, search->findings)
        add_finding(document, bisection, finding);
    if (search->levels->len > 1) {
        g_autofree char *title = g_strdup_printf("Along the %ss", noun_of(bisection));
        document->style->section(document, "levels", title);
        (document->style == &html_style ? draw_in_page : draw_in_text)(document, bisection);
    }
    if (search->steps->len > 0)
        add_steps(document, bisection);
    add_skipped(document, bisection);
    add_conditions(document, bisection);
}

char *bisection_report(const Bisection *bisection, const Style *style)
{
    g_autofree char *title = g_strdup_printf("%s: Which %s made the difference?",
                                             bisection->matrix_name, noun_of(bisection));
    return report_on_subject(style, title, write_report, bisection);
}

char *bisection_plan_text(const Bisection *bisection)
{
    const GArray *line = bisection->line;
    GString *page = g_string_new(NULL);
    page_paragraph(page, "%s: a search of %s after %s, up to %s, in about %s.",
                   bisection->matrix_name, format_count(line->len - 1, noun_of(bisection)).text,
                   label_at(bisection, line, 0), bad_label(bisection),
                   format_count(search_likely_steps(line), "step").text);
    page_paragraph(page, "The matrix suits both ends. Nothing was built or run.");
    return g_string_free(page, false);
}
