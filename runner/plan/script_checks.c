#include "plan/script_checks.h"

#include "base/text.h"
#include "config/script_text.h"

/* Each server setting that some variant sets, and the first Node that does. */
static GHashTable *settings_of_matrix(const Plan *plan)
{
    GHashTable *settings = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const Pair, pair, variant->asked->postgres)
            if (!g_hash_table_contains(settings, pair->name))
                g_hash_table_insert(settings, pair->name,
                                    node_get(node_get(variant->source, "postgres"), pair->name));
    return settings;
}

static void note_override(Plan *plan, const Workload *workload, const char *setting)
{
    g_autofree char *name = g_strdup_printf("setting %s in %s", setting, workload->name);
    pairs_set(plan->conditions, name, "overridden by the workload's script");
}

static void check_script(Plan *plan, const Workload *workload, const Script *script,
                         Mistakes *mistakes)
{
    g_autoptr(GHashTable) settings = settings_of_matrix(plan);
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    g_autoptr(GPtrArray) changes = script_changed_settings(script->text);
    FOR_EACH (const ScriptName, change, changes) {
        const Node *setting = g_hash_table_lookup(settings, change->name);
        if (!setting)
            continue;
        if (!strings_contain(varied, change->name)) {
            note_override(plan, workload, change->name);
            continue;
        }
        g_autofree char *place = position_text(setting->at);
        error_set_at(mistakes_next(mistakes), (Position){script->path, change->line},
                     "this script overrides %s, so it would not run with the value from %s" HINT
                     "set it either in the script or in the matrix",
                     change->name, place);
    }
}

void plan_check_scripts(Plan *plan, Mistakes *mistakes)
{
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        FOR_EACH (const Script, script, workload->scripts)
            if (script->text)
                check_script(plan, workload, script, mistakes);
}
