#include "html/html.h"

#include "base/asset.h"
#include "base/text.h"
#include "html/html_markup.h"
#include "html/html_parts.h"
#include "report/answer.h"

/* With 20 levels there are 190 findings; those with a verdict come first. */
#define MOST_UNFOLDED_ITEMS 10
#define MOST_ITEMS 100
/* The first Selection to try. Its variants times cells take about 6 kB each, after few rounds. */
#define LARGEST_ROOM 320
/* Of the sections that a Selection bounds. With the others, the page stays under 2 MB. */
#define MOST_FIGURES_BYTES 1700000

static void add_head(GString *page, const char *title)
{
    markup(page, "<!DOCTYPE html>\n<html lang='en'>\n<head>\n");
    g_string_append(page, asset_text("runner/html/html_head.html"));
    markup(page, "<title>%s</title>\n<style>\n", title);
    g_string_append(page, asset_text("runner/html/html.css"));
    markup(page, "</style>\n</head>\n<body>\n");
}

static void add_title(GString *page, const Results *results, const char *title)
{
    const CampaignRecord *campaign = results->campaign;
    markup(page, "<header>\n<h1>%s</h1>\n<p class='facts'>", title);
    if (campaign->matrix && campaign->description)
        markup(page, "<span>%s</span> ", campaign->matrix);
    markup(page, "<span>%s%s %s</span> ", format_rounds(campaign->shard, campaign->rounds).text,
           campaign->shard.count ? "," : " of",
           format_count(results->variants->len, "variant").text);
    if (campaign->target)
        markup(page, "<span>%s%s%s</span> ", campaign->target, campaign->accelerator ? ", " : "",
               campaign->accelerator ?: "");
    if (campaign->started_at)
        markup(page, "<span>%.10s</span> ", campaign->started_at);
    markup(page, "<span>labrun %s</span></p>\n</header>\n", campaign->labrun_version ?: "");
}

static void add_list(GString *page, const GPtrArray *items, unsigned from, unsigned to)
{
    if (from >= to)
        return;
    markup(page, "<ul>\n");
    for (unsigned index = from; index < to; index++)
        markup(page, "<li>%s</li>\n", (const char *)items->pdata[index]);
    markup(page, "</ul>\n");
}

static void add_folded_list(GString *page, const GPtrArray *items)
{
    const unsigned unfolded =
        items->len <= MOST_UNFOLDED_ITEMS ? items->len : MOST_UNFOLDED_ITEMS - 2;
    add_list(page, items, 0, unfolded);
    if (unfolded == items->len)
        return;
    markup(page, "<details><summary>%u more</summary>\n", items->len - unfolded);
    add_list(page, items, unfolded, MIN(items->len, MOST_ITEMS));
    if (items->len > MOST_ITEMS)
        markup_note(page, "The text report has the other %u.", items->len - MOST_ITEMS);
    markup(page, "</details>\n");
}

static void count_shown(GPtrArray *counts, const GPtrArray *shown, const GPtrArray *all,
                        const char *what)
{
    if (shown->len < all->len)
        strings_add(counts, "%u of the %u %s", shown->len, all->len, what);
}

static void add_left_out(GString *page, const Results *results, const Selection *shown)
{
    g_autoptr(GPtrArray) counts = list_new(g_free);
    count_shown(counts, shown->variants, results->variants, "variants");
    count_shown(counts, shown->cells, results->cells,
                "cells (a workload at one scale and client count)");
    count_shown(counts, shown->effects, results_headline(results), "effects");
    g_autofree char *list = strings_join(counts, " and ");
    if (counts->len > 0)
        markup_note(page,
                    "To stay small, this page draws only %s. They were picked for the largest "
                    "gains and losses and for withheld verdicts, so they are not typical. labrun "
                    "report --format json has them all, and --format csv every measurement.",
                    list);
}

static void add_answer(GString *page, const Results *results, const Answer *answer,
                       const Selection *shown)
{
    markup(page, "<section id='answer'>\n<h2>%s</h2>\n", answer->summary);
    add_folded_list(page, answer->findings);
    FOR_EACH (const char, note, answer->notes)
        markup_note(page, "%s", note);
    add_left_out(page, results, shown);
    if (results->warnings->len > 0)
        markup(page,
               "<p class='note'><a href='#warnings'>Read the %s</a> before quoting this.</p>\n",
               format_count(results->warnings->len, "warning").text);
    markup(page, "</section>\n");
}

static void add_warnings(GString *page, const Results *results)
{
    if (results->warnings->len == 0)
        return;
    markup(page, "<section id='warnings'>\n<h2>Warnings</h2>\n");
    add_folded_list(page, results->warnings);
    markup(page, "</section>\n");
}

static void add_sizing(Html *html, const Answer *answer)
{
    if (answer->sizing->len == 0)
        return;
    html_section(html, "sizing", "Sizing a study");
    add_list(html->page, answer->sizing, 0, answer->sizing->len);
    html_section_end(html);
}

static void add_figures(Html *html)
{
    html_effects(html);
    add_warnings(html->page, html->results);
    html_tested(html);
    html_machines(html);
    html_cells(html);
    html_scaling(html);
    html_progress(html);
    html_rounds(html);
    html_latency(html);
    html_metrics(html);
    html_proof(html);
    html_failures(html);
}

/* A chart's size depends on its data, so this draws fewer until they fit. Returns which it drew. */
static Selection *add_figures_that_fit(Html *html)
{
    for (unsigned room = LARGEST_ROOM;; room /= 2) {
        g_autoptr(Selection) shown = selection_new(html->results, room);
        html->shown = shown;
        add_figures(html);
        if (html->page->len <= MOST_FIGURES_BYTES || room == 1)
            return g_steal_pointer(&shown);
        g_string_truncate(html->page, 0);
        g_string_truncate(html->contents, 0);
    }
}

char *report_html(const Results *results, const char *folder)
{
    g_autoptr(Answer) answer = answer_new(results);
    g_autoptr(GString) sections = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new(NULL);
    Html html = {.page = sections, .contents = contents, .results = results};
    g_autoptr(Selection) shown = add_figures_that_fit(&html);
    add_sizing(&html, answer);
    html_rerun(&html, folder);

    const char *title = results->campaign->description ?: results->campaign->matrix ?: "labrun";
    GString *page = g_string_new(NULL);
    add_head(page, title);
    add_title(page, results, title);
    markup(page, "<nav>\n");
    g_string_append(page, contents->str);
    markup(page, "</nav>\n<main>\n");
    add_answer(page, results, answer, shown);
    g_string_append(page, sections->str);
    markup(page, "</main>\n</body>\n</html>\n");
    return g_string_free(page, false);
}
