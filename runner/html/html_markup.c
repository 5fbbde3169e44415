#include "html/html_markup.h"

void markup(GString *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, values);
    va_end(values);
    /* Consoles and file names hold any bytes. */
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    g_string_append(page, valid);
}

void markup_note(GString *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    markup(page, "<p class='note'>%s</p>\n", text);
}

void markup_figure(GString *page, const char *label, const char *figure)
{
    markup(page, "<td class='figure' data-label='%s'>%s</td>", label, figure);
}
