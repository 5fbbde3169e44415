/* The report as plain text, for a terminal or a mailing list. */
#include "report/report.h"

#include "report/document.h"

/* Leaves an empty line, except right below a heading's rule. */
static void add_gap(GString *page)
{
    if (!g_str_has_suffix(page->str, "---\n"))
        page_gap(page);
}

static void add_paragraph(GString *page, const char *text)
{
    add_gap(page);
    page_line(page, "", "%s", text);
}

static void add_section(Document *document, G_GNUC_UNUSED const char *id, const char *title)
{
    page_heading(document->page, title);
}

static void add_part(Document *document, const char *title)
{
    document_paragraph(document, "%s:", title);
}

static void add_list(GString *page, const GPtrArray *items)
{
    add_gap(page);
    FOR_EACH (const char, item, items)
        page_line(page, "  * ", "%s", item);
}

static void add_facts(GString *page, const GPtrArray *facts)
{
    FOR_EACH (const Fact, fact, facts) {
        const char *label = fact->label;
        FOR_EACH (const char, line, fact->lines) {
            g_autofree char *lead =
                g_strdup_printf("  %-10s  %s", label, fact->lines->len > 1 ? "* " : "");
            page_line(page, lead, "%s", line);
            label = "";
        }
    }
}

static void add_block(GString *page, const char *lines)
{
    page_block(page, "  ", lines);
}

static void add_verbatim(GString *page, const char *lines)
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        g_autofree char *text = page_printable(*line);
        g_string_append_printf(page, "  %s\n", text);
    }
}

const Style text_style = {
    .title = add_paragraph,
    .section = add_section,
    .part = add_part,
    .summary = add_paragraph,
    .paragraph = add_paragraph,
    .list = add_list,
    .facts = add_facts,
    .block = add_block,
    .verbatim = add_verbatim,
    .table = page_table,
    .wide_table = page_wide_table,
    .brief = true,
};

char *report_text(const Results *results)
{
    return document_write(&text_style, results);
}
