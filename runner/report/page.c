#include "report/page.h"

#define TABLE_INDENT "  "
#define COLUMN_GAP 2
#define DEEPEST_INDENT (PAGE_WIDTH / 2)

static int character_width(gunichar character)
{
    return g_unichar_iswide(character) ? 2 : 1;
}

static int text_width(const char *text)
{
    int width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at));
    return width;
}

char *page_printable(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return g_strchomp(valid);
}

/* Finds the end of a line of `room` columns: after a word, or inside a word that is too long. */
static const char *line_end(const char *text, int room)
{
    const char *word_end = NULL;
    const char *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text && at[-1] != ' ')
            word_end = at;
        room -= character_width(g_utf8_get_char(at));
        if (room < 0)
            return word_end ?: at;
    }
    return at;
}

static void wrap(GString *page, const char *lead, const char *text)
{
    g_autofree char *clean = page_printable(text);
    g_autofree char *continuation = g_strnfill(text_width(lead), ' ');
    const char *rest = clean;
    while (*rest) {
        const char *end = line_end(rest, PAGE_WIDTH - text_width(lead));
        if (rest + strspn(rest, " ") < end)
            g_string_append_printf(page, "%s%.*s\n", lead, (int)(end - rest), rest);
        rest = end + strspn(end, " ");
        lead = continuation;
    }
}

void page_line(GString *page, const char *lead, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    wrap(page, lead, text);
}

void page_gap(GString *page)
{
    if (page->len > 0 && !g_str_has_suffix(page->str + page->len - MIN(page->len, 2), "\n\n"))
        g_string_append_c(page, '\n');
}

void page_paragraph(GString *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    page_gap(page);
    wrap(page, "", text);
}

void page_heading(GString *page, const char *title)
{
    g_autofree char *rule = g_strnfill(MIN(text_width(title), PAGE_WIDTH), '-');
    page_paragraph(page, "%s", title);
    wrap(page, "", rule);
}

void page_block(GString *page, const char *indent, const char *lines)
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        const size_t depth = strspn(*line, " ");
        g_autofree char *lead =
            g_strdup_printf("%s%*s", indent, (int)MIN(depth, DEEPEST_INDENT), "");
        wrap(page, lead, *line + depth);
    }
}

TextTable *text_table_new(const char *alignments)
{
    TextTable *table = g_new(TextTable, 1);
    const size_t columns = strlen(alignments);
    *table = (TextTable){g_strdup(alignments), columns, g_new0(int, columns), list_new(g_strfreev)};
    return table;
}

TextTable *text_table_of_figures(const GPtrArray *header)
{
    g_autofree char *alignments = g_strnfill(header->len, 'r');
    alignments[0] = 'l';
    TextTable *table = text_table_new(alignments);
    text_table_add(table, header);
    return table;
}

void text_table_add(TextTable *table, const GPtrArray *cells)
{
    GStrv row = g_new0(char *, table->columns + 1);
    for (size_t column = 0; column < table->columns; column++) {
        row[column] = page_printable(cells->pdata[column]);
        table->widths[column] = MAX(table->widths[column], text_width(row[column]));
    }
    g_ptr_array_add(table->rows, row);
}

void text_table_row(TextTable *table, ...)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    va_list values;
    va_start(values, table);
    while (cells->len < table->columns)
        g_ptr_array_add(cells, va_arg(values, char *));
    va_end(values);
    text_table_add(table, cells);
}

void text_table_free(TextTable *table)
{
    g_free(table->alignments);
    g_free(table->widths);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static void append_cell(GString *line, const char *text, int width, char alignment)
{
    const int padding = width - text_width(text);
    g_string_append_printf(line, "%*s%s%*s", alignment == 'r' ? padding : 0, "", text,
                           (alignment == 'r' ? 0 : padding) + COLUMN_GAP, "");
}

void page_table(GString *page, const TextTable *table)
{
    int room = PAGE_WIDTH - (int)strlen(TABLE_INDENT);
    for (size_t column = 1; column < table->columns; column++)
        room -= COLUMN_GAP + table->widths[column];
    const int first_width = MIN(table->widths[0], MAX(room, 0));

    for (unsigned index = 0; index < table->rows->len; index++) {
        char *const *row = table->rows->pdata[index];
        const bool fits = text_width(row[0]) <= first_width;
        if (!fits)
            wrap(page, TABLE_INDENT, row[0]);
        g_autoptr(GString) line = g_string_new(NULL);
        append_cell(line, fits ? row[0] : "", first_width, table->alignments[0]);
        for (size_t column = 1; column < table->columns; column++)
            append_cell(line, row[column], table->widths[column], table->alignments[column]);
        wrap(page, TABLE_INDENT, line->str);
    }
}

/* Copies the first column, and the columns from `from` up to `to`. */
static TextTable *copy_columns(const TextTable *table, size_t from, size_t to)
{
    g_autofree char *alignments =
        g_strdup_printf("%c%.*s", table->alignments[0], (int)(to - from), table->alignments + from);
    TextTable *part = text_table_new(alignments);
    for (unsigned index = 0; index < table->rows->len; index++) {
        char *const *row = table->rows->pdata[index];
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        g_ptr_array_add(cells, row[0]);
        for (size_t column = from; column < to; column++)
            g_ptr_array_add(cells, row[column]);
        text_table_add(part, cells);
    }
    return part;
}

GPtrArray *text_table_split(const TextTable *table, size_t most)
{
    const size_t columns = table->columns - 1;
    const size_t count = (columns + most - 1) / most;
    GPtrArray *parts = list_new(text_table_free);
    for (size_t part = 0; part < count; part++)
        g_ptr_array_add(parts, copy_columns(table, 1 + part * columns / count,
                                            1 + (part + 1) * columns / count));
    return parts;
}

void page_wide_table(GString *page, const TextTable *table)
{
    int widest = 0;
    for (size_t column = 1; column < table->columns; column++)
        widest = MAX(widest, table->widths[column]);
    const int room = PAGE_WIDTH - (int)strlen(TABLE_INDENT) - table->widths[0];
    g_autoptr(GPtrArray) parts = text_table_split(table, MAX(room / (COLUMN_GAP + widest), 1));
    FOR_EACH (const TextTable, part, parts) {
        if (part != parts->pdata[0])
            page_gap(page);
        page_table(page, part);
    }
}
