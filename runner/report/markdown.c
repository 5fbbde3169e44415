/* The report as Markdown, in GitHub's dialect because that has tables. */
#include "report/report.h"

#include "report/document.h"

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    return strchr("\\`*[]|~#$", *at);
}

/* Whether the character would start a list, a rule or an underline at the start of a line. */
static bool starts_block(const char *text, const char *at)
{
    if (at == text)
        return strchr("-+=", *at);
    return strchr(".)", *at) && at == text + strspn(text, "0123456789");
}

static void append_escaped(GString *page, const char *raw, bool starts_line)
{
    g_autofree char *text = g_strchug(page_printable(raw));
    for (const char *at = text; *at; at++) {
        if (strchr("<>&", *at)) {
            g_string_append(page, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (is_markup(text, at) || (starts_line && starts_block(text, at)))
            g_string_append_c(page, '\\');
        g_string_append_c(page, *at);
    }
}

static void add_line(GString *page, const char *lead, const char *text)
{
    g_string_append(page, lead);
    append_escaped(page, text, true);
    g_string_append_c(page, '\n');
}

static void add_apart(GString *page, const char *lead, const char *text)
{
    page_gap(page);
    add_line(page, lead, text);
    page_gap(page);
}

static void add_title(GString *page, const char *text)
{
    add_apart(page, "# ", text);
}

static void add_section(Document *document, G_GNUC_UNUSED const char *id, const char *title)
{
    add_apart(document->page, "## ", title);
}

static void add_part(Document *document, const char *title)
{
    document_paragraph(document, "%s:", title);
}

static void add_paragraph(GString *page, const char *text)
{
    add_apart(page, "", text);
}

static void add_list(GString *page, const GPtrArray *items)
{
    page_gap(page);
    FOR_EACH (const char, item, items)
        add_line(page, "- ", item);
}

static void add_facts(GString *page, const GPtrArray *facts)
{
    FOR_EACH (const Fact, fact, facts) {
        const GPtrArray *lines = fact->lines;
        g_autofree char *text =
            g_strconcat(fact->label, ": ", lines->len == 1 ? lines->pdata[0] : "", NULL);
        add_line(page, "- ", text);
        if (lines->len > 1)
            FOR_EACH (const char, line, lines)
                add_line(page, "  - ", line);
    }
}

/* A block is indented rather than fenced, so that no line in it can end it early. */
static void add_block(GString *page, const char *lines)
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        g_autofree char *text = page_printable(*line);
        g_string_append_printf(page, "%s%s\n", *text ? "    " : "", text);
    }
    page_gap(page);
}

static void add_table(GString *page, const TextTable *table)
{
    page_gap(page);
    for (unsigned index = 0; index < table->rows->len; index++) {
        for (char *const *cell = table->rows->pdata[index]; *cell; cell++) {
            g_string_append(page, "| ");
            append_escaped(page, *cell, false);
            g_string_append_c(page, ' ');
        }
        g_string_append(page, "|\n");
        if (index > 0)
            continue;
        for (const char *alignment = table->alignments; *alignment; alignment++)
            g_string_append(page, *alignment == 'r' ? "|--:" : "|:--");
        g_string_append(page, "|\n");
    }
    page_gap(page);
}

const Style markdown_style = {
    .title = add_title,
    .section = add_section,
    .part = add_part,
    .summary = add_paragraph,
    .paragraph = add_paragraph,
    .list = add_list,
    .facts = add_facts,
    .block = add_block,
    .table = add_table,
    .wide_table = add_table,
};

char *report_markdown(const Results *results)
{
    return document_write(&markdown_style, results);
}
