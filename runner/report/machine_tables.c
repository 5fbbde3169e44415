#include "report/machine_tables.h"

#include "analysis/machines.h"
#include "base/text.h"
#include "probe/machine_facts.h"
#include "report/figures.h"
#include "report/selection.h"

TextTable *fleet_table(const Results *results)
{
    TextTable *table = text_table_new("llrl");
    text_table_row(table, "machine", "rounds", "speed", "CPU", NULL);
    FOR_EACH (const MachineResult, machine, results->machines) {
        const BootRecord *boot = machine->first_good_trial ? machine->first_good_trial->boot : NULL;
        const char *cpu = boot ? pairs_get(boot->machine, MACHINE_CPU) : NULL;
        g_autofree char *rounds = machine_rounds_text(machine);
        text_table_row(table, machine->name, *rounds ? rounds : NO_FIGURE,
                       format_effect(machine->speed_pct).text, cpu ?: NO_FIGURE, NULL);
    }
    return table;
}

static char *effect_label(const Results *results, const Comparison *effect)
{
    g_autofree char *cell = effect->cell ? cell_name(effect->cell) : NULL;
    if (!cell && results->workloads->len == 1)
        return g_strdup_printf("%s vs %s", effect->subject, effect->baseline);
    return g_strdup_printf("%s vs %s (%s)", effect->subject, effect->baseline,
                           cell ?: effect->workload);
}

TextTable *fleet_effects_table(const Results *results)
{
    const GPtrArray *headline = results_headline(results);
    if (headline->len == 0 || !results->has_metric)
        return NULL;
    g_autofree char *alignments = g_strnfill(1 + results->machines->len, 'r');
    alignments[0] = 'l';
    TextTable *table = text_table_new(g_intern_string(alignments));

    g_autoptr(GPtrArray) header = list_new(g_free);
    strings_add(header, "effect");
    FOR_EACH (const MachineResult, machine, results->machines)
        strings_add_all(header, machine->name, NULL);
    text_table_add(table, header);
    g_autoptr(GPtrArray) shown = most_notable(headline, MOST_TABLE_ROWS);
    for (unsigned i = 0; i < headline->len; i++) {
        if (!g_ptr_array_find(shown, headline->pdata[i], NULL))
            continue;
        g_autoptr(GPtrArray) row = list_new(g_free);
        g_ptr_array_add(row, effect_label(results, headline->pdata[i]));
        FOR_EACH (const MachineResult, machine, results->machines)
            strings_add(
                row, "%s",
                format_effect(g_array_index(machine->effects, Estimate, i).effect_pct).text);
        text_table_add(table, row);
    }
    return table;
}
