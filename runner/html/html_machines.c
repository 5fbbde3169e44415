/* The section on the machines that shared a campaign. */
#include "html/html_markup.h"
#include "html/html_parts.h"
#include "report/machine_tables.h"

#define MOST_ROWS 60
#define MOST_COLUMNS 40

static void add_table(GString *page, const TextTable *table)
{
    const size_t columns = MIN(table->columns, 1 + MOST_COLUMNS);
    const unsigned rows = MIN(table->rows->len, 1 + MOST_ROWS);
    char *const *titles = table->rows->pdata[0];
    markup(page, "<div class='scroll'><table class='columns'><thead><tr>");
    for (size_t column = 0; column < columns; column++)
        markup(page, "<th scope='col'>%s</th>", titles[column]);
    markup(page, "</tr></thead><tbody>\n");
    for (unsigned index = 1; index < rows; index++) {
        char *const *row = table->rows->pdata[index];
        markup(page, "<tr><th scope='row'>%s</th>", row[0]);
        for (size_t column = 1; column < columns; column++)
            markup(page, "<td class='text'>%s</td>", row[column]);
        markup(page, "</tr>\n");
    }
    markup(page, "</tbody></table></div>\n");
    if (columns < table->columns || rows < table->rows->len)
        markup_note(page, "This is the start of the table. --format json has all of it.");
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
