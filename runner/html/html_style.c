/* How HTML prints the pieces of a document: sections with links, parts that fold, and tables. */
#include "html/html_parts.h"

#include "html/chart.h"

/* Up to this many variants times cells, every part of a section starts open; else only the first.
 */
#define MOST_UNFOLDED 18
/* A factor of 20 levels has 190 findings, so long lists are folded and cut. */
#define MOST_UNFOLDED_ITEMS 10
#define MOST_ITEMS 100
/* These limits keep the page small however many machines shared the campaign. */
#define MOST_ROWS 60
#define MOST_COLUMNS 42

static void add_title(GString *page, const char *text)
{
    markup(page, "<h1>%s</h1>\n", text);
}

static void add_section(Document *document, const char *id, const char *title)
{
    Html *html = (Html *)document;
    html->parts = 0;
    markup(html->contents, "<a href='#%s'>%s</a>\n", id, title);
    markup(document->page, "</section>\n<section id='%s'>\n<h2>%s</h2>\n", id, title);
}

static void add_part(Document *document, const char *title)
{
    Html *html = (Html *)document;
    const bool is_open =
        html->parts++ == 0 || document->cells->len * document->variants->len <= MOST_UNFOLDED;
    markup(document->page, "<details%s><summary>%s</summary>\n", is_open ? " open" : "", title);
}

static void end_part(Document *document)
{
    markup(document->page, "</details>\n");
}

static void add_summary(GString *page, const char *text)
{
    markup(page, "<h2>%s</h2>\n", text);
}

static void add_paragraph(GString *page, const char *text)
{
    markup(page, "<p class='note'>%s</p>\n", text);
}

static void add_items(GString *page, const GPtrArray *items, unsigned from, unsigned to)
{
    markup(page, "<ul>\n");
    for (unsigned index = from; index < to; index++)
        markup(page, "<li>%s</li>\n", (const char *)items->pdata[index]);
    markup(page, "</ul>\n");
}

static void add_list(GString *page, const GPtrArray *items)
{
    const unsigned unfolded =
        items->len <= MOST_UNFOLDED_ITEMS ? items->len : MOST_UNFOLDED_ITEMS - 2;
    add_items(page, items, 0, unfolded);
    if (unfolded == items->len)
        return;
    markup(page, "<details class='minor'><summary>%u more</summary>\n", items->len - unfolded);
    add_items(page, items, unfolded, MIN(items->len, MOST_ITEMS));
    if (items->len > MOST_ITEMS)
        markup(page, "<p class='note'>The text report has the other %u.</p>\n",
               items->len - MOST_ITEMS);
    markup(page, "</details>\n");
}

static void add_facts(GString *page, const GPtrArray *facts)
{
    markup(page, "<dl>\n");
    FOR_EACH (const Fact, fact, facts) {
        markup(page, "<dt>%s</dt>", fact->label);
        FOR_EACH (const char, line, fact->lines)
            markup(page, "<dd>%s</dd>\n", line);
    }
    markup(page, "</dl>\n");
}

static void add_block(GString *page, const char *lines)
{
    markup(page, "<pre>%s</pre>\n", lines);
}

static void add_table(GString *page, const TextTable *table)
{
    char *const *titles = table->rows->pdata[0];
    markup(page, "<div class='scroll'><table class='columns figures'><thead><tr>");
    for (size_t column = 0; column < table->columns; column++)
        markup(page, "<th scope='col' class='%s'>%s</th>",
               table->alignments[column] == 'l' ? "text" : "", titles[column]);
    markup(page, "</tr></thead><tbody>\n");
    for (unsigned index = 1; index < MIN(table->rows->len, 1 + MOST_ROWS); index++) {
        char *const *row = table->rows->pdata[index];
        markup(page, "<tr><th scope='row'>%s</th>", row[0]);
        for (size_t column = 1; column < table->columns; column++)
            if (table->alignments[column] == 'l')
                markup(page, "<td class='text'>%s</td>", row[column]);
            else
                markup(page, "<td>%s</td>", row[column]);
        markup(page, "</tr>\n");
    }
    markup(page, "</tbody></table></div>\n");
    if (table->rows->len > 1 + MOST_ROWS)
        add_paragraph(page, "--format json has the table's other rows.");
}

static void add_wide_table(GString *page, const TextTable *table)
{
    g_autoptr(GPtrArray) parts = text_table_split(table, SVG_STYLES);
    for (unsigned index = 0; index < MIN(parts->len, MOST_COLUMNS / SVG_STYLES); index++)
        add_table(page, parts->pdata[index]);
    if (parts->len > MOST_COLUMNS / SVG_STYLES)
        add_paragraph(page, "--format json has the table's other columns.");
}

const Style html_style = {
    .title = add_title,
    .section = add_section,
    .part = add_part,
    .end_part = end_part,
    .summary = add_summary,
    .paragraph = add_paragraph,
    .list = add_list,
    .facts = add_facts,
    .block = add_block,
    .table = add_table,
    .wide_table = add_wide_table,
};

int html_variant_style(const Document *document, const VariantResult *variant)
{
    unsigned place = 0;
    g_ptr_array_find(document->variants, variant, &place);
    return chart_style(place);
}

void html_variant_heading(Document *document, const VariantResult *variant, const char *scope)
{
    markup(document->page, "<th scope='%s'>", scope);
    svg_key(document->page, html_variant_style(document, variant));
    markup(document->page, "%s</th>", variant->record->name);
}

const char *html_better(const MetricKind *metric)
{
    return metric->better == BETTER_HIGHER  ? " (higher is better)"
           : metric->better == BETTER_LOWER ? " (lower is better)"
                                            : "";
}

char *html_metric_title(const MetricKind *metric)
{
    return g_strconcat(metric->label, *metric->unit ? ", " : "", metric->unit, html_better(metric),
                       NULL);
}
