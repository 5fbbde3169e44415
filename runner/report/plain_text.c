#include "report/report.h"

#include "report/document.h"

/* The text under a heading starts right below its rule. */
static void add_paragraph(GString *page, const char *text)
{
    if (!g_str_has_suffix(page->str, "---\n"))
        page_gap(page);
    page_line(page, "", "%s", text);
}

static void add_bullet(GString *page, const char *text)
{
    page_line(page, "  * ", "%s", text);
}

static void add_fact(GString *page, const char *label, const char *value)
{
    g_autofree char *lead = g_strdup_printf("  %-10s  ", label);
    page_line(page, lead, "%s", value);
}

static void add_facts(GString *page, const char *label, const GPtrArray *lines)
{
    if (lines->len == 1) {
        add_fact(page, label, lines->pdata[0]);
        return;
    }
    for (unsigned index = 0; index < lines->len; index++) {
        g_autofree char *lead = g_strdup_printf("  %-10s  * ", index == 0 ? label : "");
        page_line(page, lead, "%s", (const char *)lines->pdata[index]);
    }
}

static void add_block(GString *page, const char *lines)
{
    page_block(page, "  ", lines);
}

char *report_text(const Results *results)
{
    static const Style style = {
        .title = add_paragraph,
        .heading = page_heading,
        .paragraph = add_paragraph,
        .bullet = add_bullet,
        .fact = add_fact,
        .facts = add_facts,
        .block = add_block,
        .table = page_table,
        .wide_table = page_wide_table,
        .brief = true,
    };
    return document_write(&style, results);
}
