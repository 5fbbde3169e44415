/* A history for people: as text for a mail, as Markdown, and as a page. See history.h. */
#include "history/history.h"

#include <math.h>

#include "base/text.h"
#include "history/change_points.h"
#include "html/chart.h"
#include "html/html.h"
#include "report/figures.h"
#include "report/text_chart.h"

/* A mail has room for a month of nights. */
#define MOST_ROWS 31

static const char *start_of(const PastCampaign *campaign)
{
    return campaign->record->started_at ?: "";
}

/* "2026-03-01 02:00", in UTC */
static ShortText moment_of(const HistoryPoint *point)
{
    ShortText words;
    g_snprintf(words.text, sizeof words.text, "%.16s", start_of(point->campaign));
    g_strdelimit(words.text, "T", ' ');
    return words;
}

/* A ratio is shown as an effect in percent. */
static double as_shown(const Timeline *timeline, double value)
{
    return timeline->reference ? 100 * (value - 1) : value;
}

static char *name_figure(const Timeline *timeline)
{
    const MetricKind *metric = timeline->metric;
    if (timeline->reference)
        return g_strdup_printf("%s against %s", metric->label, timeline->reference);
    return g_strconcat(metric->label, *metric->unit ? ", " : "", metric->unit, NULL);
}

static const char *mark_of(const History *history, const HistoryPoint *point)
{
    const HistoryChange *change = history_change_at(history, point);
    if (change)
        return change->cause ? "other cause" : "change";
    return point->is_outlier ? "outlier" : "";
}

static void add_summary(Document *document, const History *history)
{
    unsigned unexplained = 0;
    g_autoptr(GHashTable) nights = g_hash_table_new(NULL, NULL);
    FOR_EACH (const HistoryChange, change, history->changes) {
        if (change->cause)
            g_hash_table_add(nights, change->after->campaign->folder);
        else
            unexplained++;
    }
    const unsigned marked = g_hash_table_size(nights);
    const GPtrArray *campaigns = history->campaigns;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s, from %.10s to %.10s. ",
                    format_count(campaigns->len, "campaign").text, start_of(campaigns->pdata[0]),
                    start_of(campaigns->pdata[campaigns->len - 1]));
    if (unexplained > 0)
        g_string_append_printf(text, "The level shows %s under equal circumstances.",
                               format_count(unexplained, "change").text);
    else
        g_string_append_printf(text, "No change of level is shown%s.",
                               marked > 0 ? " under equal circumstances" : "");
    if (marked > 0)
        g_string_append_printf(text, " The circumstances changed before %s.",
                               format_count(marked, "campaign").text);
    document->style->summary(document->page, text->str);
}

static void add_notes(Document *document, const History *history)
{
    g_autoptr(GPtrArray) notes = list_new(g_free);
    if (history->campaigns->len < FEWEST_FOR_A_CHANGE)
        strings_add(notes, "It takes at least %d campaigns to show a change of level.",
                    FEWEST_FOR_A_CHANGE);
    FOR_EACH (const Timeline, timeline, history->timelines) {
        const GPtrArray *points = timeline->points;
        if (points->len > 0 && ((const HistoryPoint *)points->pdata[points->len - 1])->is_outlier)
            strings_add(notes,
                        "%s: the latest campaign stands out. The next will tell whether that is a "
                        "new level.",
                        timeline->title);
    }
    FOR_EACH (const Pair, skipped, history->skipped)
        strings_add(notes, "%s is left out: %s.", skipped->name, skipped->value);
    document_list(document, notes);
}

static char *describe_point(const HistoryPoint *point)
{
    return g_strdup_printf("%s%s%.12s", point->campaign->folder, point->commit ? ", commit " : "",
                           point->commit ?: "");
}

static void add_change(Document *document, const HistoryChange *change)
{
    const Timeline *timeline = change->timeline;
    g_autofree char *interval =
        isnan(change->low_pct) ? g_strdup("too few campaigns for an interval")
                               : g_strdup(format_interval(change->low_pct, change->high_pct).text);
    document_paragraph(document, "%s, %s: %s%s %s (%s)%s.", moment_of(change->after).text,
                       timeline->title, timeline->metric->label,
                       timeline->reference ? " against the reference" : "",
                       format_effect(change->effect_pct).text, interval,
                       change->is_shown ? "" : ", which is not shown to be a change of level");
    g_autofree char *before = describe_point(change->before);
    g_autofree char *after = describe_point(change->after);
    g_autoptr(GPtrArray) facts = facts_new();
    facts_add(facts, "before", before);
    facts_add(facts, "after", after);
    facts_add(facts, "cause", change->cause);
    document->style->facts(document->page, facts);
    if (change->remark)
        document_paragraph(document, "%s", change->remark);
    if (!change->command)
        return;
    document_paragraph(document, "To find it:");
    (document->style->verbatim ?: document->style->block)(document->page, change->command);
}

static void draw_in_text(Document *document, const History *history, const Timeline *timeline)
{
    const GPtrArray *points = timeline->points;
    const unsigned first = points->len - MIN(points->len, MOST_ROWS);
    Extent extent = EXTENT_EMPTY;
    for (unsigned at = first; at < points->len; at++)
        extent_add(&extent, ((const HistoryPoint *)points->pdata[at])->value);

    g_autofree char *figure = name_figure(timeline);
    document_paragraph(document, "The %s%s, with 95%% intervals:", first > 0 ? "latest " : "",
                       figure);
    g_autoptr(TextTable) table = text_table_new("llrll");
    text_table_row(table, "started (UTC)", "commit", "figure", "", "", NULL);
    for (unsigned at = first; at < points->len; at++) {
        const HistoryPoint *point = points->pdata[at];
        g_autofree char *commit = g_strndup(point->commit ?: NO_FIGURE, 8);
        const ShortText value = timeline->reference
                                    ? format_effect(as_shown(timeline, point->value))
                                    : format_mean(timeline->metric, point->value);
        text_table_row(
            table, moment_of(point).text, commit, value.text,
            format_strip(extent.low, extent.high, point->low, point->value, point->high).text,
            mark_of(history, point), NULL);
    }
    document_text_chart(document, table);
}

static void draw_in_page(Document *document, const History *history, const Timeline *timeline)
{
    g_autofree char *figure = name_figure(timeline);
    g_autoptr(Chart) chart = chart_new(figure, "campaign, by its month and day",
                                       timeline->reference ? "%" : timeline->metric->unit);
    chart->zoomed = true;
    chart->ring_label = "the first campaign after a change";
    Series *levels = chart_add_series(chart, "level");
    Series *series = chart_add_series(chart, "campaign, with its 95% interval");
    for (unsigned at = 0; at < timeline->points->len; at++) {
        const HistoryPoint *point = timeline->points->pdata[at];
        const double level = as_shown(timeline, point->level);
        strings_add(chart->categories, "%.5s",
                    moment_of(point).text + MIN(5, strlen(start_of(point->campaign))));
        series_add_stroke(levels, (Coordinates){at - 0.5, level}, (Coordinates){at + 0.5, level});
        spots_add(series->line, at, as_shown(timeline, point->value));
        series_add_stroke(series, (Coordinates){at, as_shown(timeline, point->low)},
                          (Coordinates){at, as_shown(timeline, point->high)});
        if (history_change_at(history, point))
            spots_add(series->rings, at, as_shown(timeline, point->value));
    }
    chart_draw(document->page, chart);
}

static void write_report(Document *document, const void *subject)
{
    const History *history = subject;
    add_summary(document, history);
    add_notes(document, history);
    if (history->changes->len > 0)
        document->style->section(document, "changes", "Changes");
    FOR_EACH (const HistoryChange, change, history->changes)
        add_change(document, change);
    for (unsigned number = 0; number < history->timelines->len; number++) {
        const Timeline *timeline = history->timelines->pdata[number];
        g_autofree char *id = g_strdup_printf("timeline-%u", number + 1);
        document->style->section(document, id, timeline->title);
        (document->style == &html_style ? draw_in_page : draw_in_text)(document, history, timeline);
    }
}

char *history_report(const History *history, const Style *style)
{
    g_autofree char *title = g_strdup_printf("%s: Has the level changed?", history->name);
    return report_on_subject(style, title, write_report, history);
}
