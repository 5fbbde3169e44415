#include "html/html_parts.h"

#include "html/html_markup.h"
#include "html/svg.h"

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
    return html->shown->cells->len * html->shown->variants->len <= MOST_UNFOLDED;
}

void html_fold_cell(Html *html, const Cell *cell)
{
    g_autofree char *name = cell_name(cell);
    html_fold(html, name, cell == html->shown->cells->pdata[0] || html_is_small(html));
}

void html_variant_heading(Html *html, const ShownVariant *variant, const char *scope)
{
    markup(html->page, "<th scope='%s'>", scope);
    svg_key(html->page, variant->style);
    markup(html->page, "%s</th>", variant->name);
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
