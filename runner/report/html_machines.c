/* The section on the machines that shared a campaign. */
#include "report/fleet.h"
#include "report/html_markup.h"
#include "report/html_parts.h"

static void add_table(GString *page, const TextTable *table)
{
    markup(page, "<div class='scroll'><table class='columns'><thead><tr>");
    for (char **title = table->rows->pdata[0]; *title; title++)
        markup(page, "<th scope='col'>%s</th>", *title);
    markup(page, "</tr></thead><tbody>\n");
    for (unsigned index = 1; index < table->rows->len; index++) {
        char *const *row = table->rows->pdata[index];
        markup(page, "<tr><th scope='row'>%s</th>", row[0]);
        for (size_t column = 1; column < table->columns; column++)
            markup(page, "<td class='text'>%s</td>", row[column]);
        markup(page, "</tr>\n");
    }
    markup(page, "</tbody></table></div>\n");
}

void html_machines(Html *html)
{
    if (html->results->machines->len < 2)
        return;
    html_section(html, "machines", "Machines");
    markup_note(html->page, FLEET_NOTE);
    g_autoptr(TextTable) machines = fleet_table(html->results);
    add_table(html->page, machines);
    g_autoptr(TextTable) effects = fleet_effects_table(html->results);
    if (effects) {
        markup_note(html->page, FLEET_EFFECTS_NOTE);
        add_table(html->page, effects);
    }
    html_section_end(html);
}
