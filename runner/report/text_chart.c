#include "report/text_chart.h"

#include <math.h>

#define STRIP_WIDTH 29
/* The share of the figures' span that is added on each side of it. */
#define ROOM 0.3

/* Returns a column, which is -1 or STRIP_WIDTH for a value beyond the scale. */
static int column_of(double least, double most, double value)
{
    const double span = most > least ? most - least : fmax(fabs(most) / 100, G_MINFLOAT);
    const double share = 0.5 + (value - (least + most) / 2) / (span * (1 + 2 * ROOM));
    return (int)lround(fmin(fmax(share * (STRIP_WIDTH - 1), -1), STRIP_WIDTH));
}

ShortText format_strip(double least, double most, double low, double value, double high)
{
    const int at = column_of(least, most, value);
    const int first = isnan(low) ? at : column_of(least, most, low);
    const int last = isnan(high) ? at : column_of(least, most, high);
    ShortText strip = {""};
    for (int column = 0; column < STRIP_WIDTH; column++)
        strip.text[column] = column == at                                 ? 'o'
                             : column == 0 && first < 0                   ? '<'
                             : column == STRIP_WIDTH - 1 && last > column ? '>'
                             : column >= first && column <= last          ? '-'
                                                                          : '.';
    return strip;
}

void document_text_chart(Document *document, const TextTable *table)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    page_table(lines, table);
    /* A style indents its blocks itself. */
    g_string_replace(lines, "\n  ", "\n", 0);
    if (!g_str_has_suffix(document->page->str, "---\n"))
        page_gap(document->page);
    document->style->block(document->page, g_strstrip(lines->str));
}
