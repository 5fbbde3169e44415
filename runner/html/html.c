#include "html/html.h"

#include "base/asset.h"
#include "base/text.h"
#include "html/html_parts.h"
#include "html/markup.h"
#include "report/profile_section.h"
#include "report/ranking_section.h"

/* The room of the first Selection to try. Each variant in each cell takes about 6 kB. */
#define LARGEST_ROOM 320
/* The sections may take this much, so that the whole page stays under 2 MB and can be mailed. */
#define MOST_SECTIONS_BYTES 1700000

static void add_head(GString *page, const char *title)
{
    markup(page, "<!DOCTYPE html>\n<html lang='en'>\n<head>\n");
    markup(page, "<meta charset=\"utf-8\">\n"
                 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                 "style-src 'unsafe-inline'\">\n"
                 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                 "<meta name=\"color-scheme\" content=\"light dark\">\n");
    markup(page, "<title>%s</title>\n<style>\n", title);
    g_string_append(page, asset_text("runner/html/html.css"));
    markup(page, "</style>\n</head>\n<body>\n");
}

static void add_title(GString *page, const Results *results, const char *title)
{
    const CampaignRecord *campaign = results->campaign;
    markup(page, "<header>\n");
    html_style.title(page, title);
    markup(page, "<p class='facts'>");
    if (campaign->matrix && campaign->description)
        markup(page, "<span>%s</span> ", campaign->matrix);
    g_autofree char *schedule = schedule_text(results);
    markup(page, "<span>%s</span> ", schedule);
    if (campaign->target)
        markup(page, "<span>%s%s%s</span> ", campaign->target, campaign->accelerator ? ", " : "",
               campaign->accelerator ?: "");
    if (campaign->started_at)
        markup(page, "<span>%.10s</span> ", campaign->started_at);
    markup(page, "<span>labrun %s</span></p>\n</header>\n", campaign->labrun_version ?: "");
}

static void count_shown(GPtrArray *counts, const GPtrArray *shown, const GPtrArray *all,
                        const char *what)
{
    if (shown->len < all->len)
        strings_add(counts, "%u of the %u %s", shown->len, all->len, what);
}

static void add_left_out(Document *document, const Selection *shown)
{
    const Results *results = document->results;
    g_autoptr(GPtrArray) counts = list_new(g_free);
    count_shown(counts, shown->variants, results->variants, "variants");
    count_shown(counts, shown->cells, results->cells,
                "combinations of workload, scale and clients");
    count_shown(counts, shown->effects, results_headline(results), "effects");
    g_autofree char *list = strings_join(counts, " and ");
    if (counts->len > 0)
        document_paragraph(
            document,
            "To stay small, this page draws only %s. They were picked for the largest "
            "gains and losses and for withheld verdicts, so they are not typical. labrun "
            "report --format json has them all, and --format csv has every measurement.",
            list);
}

static void add_answer(Document *document, const Answer *answer, const Selection *shown)
{
    const GPtrArray *warnings = document->results->warnings;
    markup(document->page, "<section id='answer'>\n");
    document_answer(document, answer);
    add_left_out(document, shown);
    if (warnings->len > 0)
        markup(document->page,
               "<p class='note'><a href='#warnings'>Read the %s</a> before quoting this.</p>\n",
               format_count(warnings->len, "warning").text);
}

static void add_sections(Document *document, const Answer *answer, const Selection *shown)
{
    add_answer(document, answer, shown);
    html_curves(document);
    html_effects(document, shown->effects);
    document_ranking(document);
    document_warnings(document);
    document_profile(document);
    html_flames(document);
    document_tested(document);
    html_machine_facts(document);
    document_machines(document);
    html_trials(document);
    html_scaling(document);
    html_progress(document);
    html_rounds(document);
    html_latency(document);
    document_scripts(document);
    document_metrics(document);
    document_variants(document);
    html_checks(document);
    document_failures(document);
    document_sizing(document, answer);
    document_rerun(document);
}

/* A chart's size depends on its data, so this function draws fewer charts until they fit. */
static void add_sections_that_fit(Html *html, const char *folder)
{
    Document *document = &html->document;
    g_autoptr(Answer) answer = answer_new(document->results);
    for (unsigned room = LARGEST_ROOM;; room /= 2) {
        g_autoptr(Selection) shown = selection_new(document->results, room);
        document->cells = shown->cells;
        document->variants = shown->variants;
        add_sections(document, answer, shown);
        if (document->page->len <= MOST_SECTIONS_BYTES || room == 1) {
            html_input_files(document, folder);
            return;
        }
        g_string_truncate(document->page, 0);
        g_string_truncate(html->contents, 0);
    }
}

static char *finish_page(GString *page, const Html *html)
{
    g_string_append_printf(page,
                           "<nav>\n%s</nav>\n<main>\n%s</section>\n</main>\n</body>\n</html>\n",
                           html->contents->str, html->document.page->str);
    return g_string_free(page, false);
}

static char *write_page(const char *title, DocumentWriter *write, const void *subject)
{
    g_autoptr(GString) sections = g_string_new("<section id='answer'>\n");
    g_autoptr(GString) contents = g_string_new(NULL);
    Html html = {.document = {.page = sections, .style = &html_style}, .contents = contents};
    write(&html.document, subject);

    GString *page = g_string_new(NULL);
    add_head(page, title);
    markup(page, "<header>\n<h1>%s</h1>\n</header>\n", title);
    return finish_page(page, &html);
}

char *report_on_subject(const Style *style, const char *title, DocumentWriter *write,
                        const void *subject)
{
    if (style == &html_style)
        return write_page(title, write, subject);
    Document document = {.page = g_string_new(NULL), .style = style};
    style->title(document.page, title);
    write(&document, subject);
    return g_string_free(document.page, false);
}

char *report_html(const Results *results, const char *folder)
{
    g_autoptr(GString) sections = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new(NULL);
    Html html = {.document = {.page = sections, .style = &html_style, .results = results},
                 .contents = contents};
    add_sections_that_fit(&html, folder);

    const char *title = results->campaign->description ?: results->campaign->matrix ?: "labrun";
    GString *page = g_string_new(NULL);
    add_head(page, title);
    add_title(page, results, title);
    return finish_page(page, &html);
}
