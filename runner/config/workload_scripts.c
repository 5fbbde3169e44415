#include "config/workload_scripts.h"

#include "base/file.h"
#include "base/units.h"

#define MOST_SCRIPTS 128      /* pgbench's limit */
#define MOST_SCRIPT_BYTES MIB /* of a workload's scripts together */

static const char *const builtins[] = {"select-only", "simple-update", "tpcb-like"};

static void script_free(Script *script)
{
    g_free(script->text);
    g_free(script->path);
    g_free(script);
}

static Script *add_script(GPtrArray *scripts)
{
    Script *script = g_new(Script, 1);
    *script = (Script){.weight = 1};
    g_ptr_array_add(scripts, script);
    return script;
}

static void read_source(Fields *fields, Node *node, Script *script)
{
    if (!value_is_text(fields, node, "script"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (streq(node->text, builtins[i]))
            script->builtin = builtins[i];
    if (script->builtin)
        return;

    Fields lookup = fields_open(NULL, "a script");
    script->path = value_file(&lookup, node, FILE_SCRIPT);
    GError **error = fields_error(fields);
    if (fields_close(&lookup, error))
        script->text = file_read_text(script->path, error);
    else
        error_append(error, "; built in are select-only, simple-update and tpcb-like");
}

/* Turns NAME@WEIGHT into a map, in which the name can be replaced by that of a saved copy. */
static void split_weight(Node *node)
{
    if (node->kind != NODE_TEXT || !g_regex_match_simple(".@[-0-9.]+\\z", node->text, 0, 0))
        return;
    g_autofree char *name = g_steal_pointer(&node->text);
    char *at = strrchr(name, '@');
    *at = '\0';
    node->kind = NODE_MAP;
    node_set(node, "script", node_new_text(name, node->at));
    node_set(node, "weight", node_new_text(at + 1, node->at));
}

static void read_weighted(Fields *parent, Node *node, Script *script)
{
    Fields fields = fields_open(node, "a weighted script");
    Node *source = field_any(&fields, "script");
    if (source)
        read_source(&fields, source, script);
    else if (!node_misspells(node, "script"))
        error_set_at(fields_error(&fields), node->at,
                     "this entry names no script" HINT "write select-only@9, for a weight of 9");
    field_count(&fields, "weight", (Range){1, 1000000}, &script->weight);
    fields_close_into(&fields, parent);
}

GPtrArray *scripts_read(Fields *fields)
{
    GPtrArray *scripts = list_new(script_free);
    Node *node = field_any(fields, "script");
    g_autoptr(GPtrArray) items = node_items(node);
    if (node && (items->len == 0 || items->len > MOST_SCRIPTS))
        error_set_at(fields_error(fields), node->at,
                     "script names %u scripts" HINT "pgbench takes from 1 to %d", items->len,
                     MOST_SCRIPTS);

    size_t bytes = 0;
    FOR_EACH (Node, item, items) {
        if (items->len > MOST_SCRIPTS || bytes > MOST_SCRIPT_BYTES)
            break;
        Script *script = add_script(scripts);
        split_weight(item);
        (item->kind == NODE_MAP ? read_weighted : read_source)(fields, item, script);
        bytes += strlen(script->text ?: "");
        if (bytes > MOST_SCRIPT_BYTES)
            error_set_at(fields_error(fields), item->at,
                         "the scripts of a workload have more than %s" HINT
                         "SQL that makes the data goes under `setup`",
                         format_size(MOST_SCRIPT_BYTES).text);
    }
    if (scripts->len == 0)
        add_script(scripts)->builtin = builtins[0];
    return scripts;
}

bool scripts_have_builtin(const GPtrArray *scripts)
{
    FOR_EACH (const Script, script, scripts)
        if (script->builtin)
            return true;
    return false;
}

const char *scripts_only_builtin(const GPtrArray *scripts)
{
    return scripts->len == 1 ? ((const Script *)scripts->pdata[0])->builtin : NULL;
}
