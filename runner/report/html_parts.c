#include "report/html_parts.h"

#include "report/html_markup.h"
#include "report/svg.h"

/* Variants times cells. */
#define MOST_UNFOLDED 18

void html_section(Html *html, const char *id, const char *title)
{
    markup(html->contents, "<a href='#%s'>%s</a>\n", id, title);
    markup(html->page, "<section id='%s'>\n<h2>%s</h2>\n", id, title);
}

void html_section_end(Html *html)
{
    markup(html->page, "</section>\n");
}

void html_fold(Html *html, const char *title, bool open)
{
    markup(html->page, "<details%s><summary>%s</summary>\n", open ? " open" : "", title);
}

void html_fold_end(Html *html)
{
    markup(html->page, "</details>\n");
}

bool html_is_small(const Html *html)
{
    return html->results->cells->len * html->variants->len <= MOST_UNFOLDED;
}

void html_fold_cell(Html *html, const Cell *cell)
{
    g_autofree char *name = cell_name(cell);
    html_fold(html, name, cell == html->results->cells->pdata[0] || html_is_small(html));
}

void html_variant_heading(Html *html, const ShownVariant *variant, const char *scope)
{
    markup(html->page, "<th scope='%s'>", scope);
    svg_key(html->page, variant->style);
    markup(html->page, "%s</th>", variant->name);
}
