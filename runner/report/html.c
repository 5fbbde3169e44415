#include "report/html.h"

#include "base/asset.h"
#include "report/answer.h"
#include "report/chart.h"
#include "report/html_markup.h"
#include "report/html_parts.h"

/* With 20 levels there are 190 findings; those with a verdict come first. */
#define MOST_UNFOLDED_ITEMS 10

static void show_variant(GPtrArray *shown, const VariantResult *result)
{
    const ShownVariant variant = {result, result->record->name, chart_style(shown->len)};
    g_ptr_array_add(shown, g_memdup2(&variant, sizeof variant));
}

static GPtrArray *shown_variants(const Results *results)
{
    GPtrArray *shown = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant->record == results->baseline)
            show_variant(shown, variant);
    FOR_EACH (const VariantResult, variant, results->variants)
        if (variant->record != results->baseline)
            show_variant(shown, variant);
    return shown;
}

static void add_head(GString *page, const char *title)
{
    markup(page, "<!DOCTYPE html>\n<html lang='en'>\n<head>\n");
    g_string_append(page, asset_text("runner/report/html_head.html"));
    markup(page, "<title>%s</title>\n<style>\n", title);
    g_string_append(page, asset_text("runner/report/html.css"));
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
    add_list(page, items, unfolded, items->len);
    markup(page, "</details>\n");
}

static void add_answer(GString *page, const Results *results, const Answer *answer)
{
    markup(page, "<section id='answer'>\n<h2>%s</h2>\n", answer->summary);
    add_folded_list(page, answer->findings);
    FOR_EACH (const char, note, answer->notes)
        markup_note(page, "%s", note);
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

char *report_html(const Results *results, const char *folder)
{
    g_autoptr(Answer) answer = answer_new(results);
    g_autoptr(GString) sections = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new(NULL);
    g_autoptr(GPtrArray) variants = shown_variants(results);
    Html html = {sections, contents, results, variants};
    html_effects(&html);
    add_warnings(sections, results);
    html_machines(&html);
    html_cells(&html);
    html_scaling(&html);
    html_progress(&html);
    html_rounds(&html);
    html_latency(&html);
    html_metrics(&html);
    html_proof(&html);
    html_failures(&html);
    add_sizing(&html, answer);
    html_rerun(&html, folder);

    const char *title = results->campaign->description ?: results->campaign->matrix ?: "labrun";
    GString *page = g_string_new(NULL);
    add_head(page, title);
    add_title(page, results, title);
    markup(page, "<nav>\n");
    g_string_append(page, contents->str);
    markup(page, "</nav>\n<main>\n");
    add_answer(page, results, answer);
    g_string_append(page, sections->str);
    markup(page, "</main>\n</body>\n</html>\n");
    return g_string_free(page, false);
}
