#include "store/describe.h"

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "yaml/yaml_file.h"

static void set_list(GPtrArray *pairs, const char *name, const GPtrArray *items)
{
    g_autofree char *text = strings_join(items, ", ");
    if (items->len > 0)
        pairs_set(pairs, name, text);
}

static void set_digest(GPtrArray *pairs, const char *name, Digest *digest)
{
    g_autofree char *sha256 = digest_sha256(digest);
    pairs_set(pairs, name, sha256);
}

static void set_seconds(GPtrArray *pairs, const char *name, int seconds)
{
    g_autofree char *text = g_strdup_printf("%d s", seconds);
    pairs_set(pairs, name, text);
}

static void describe_scripts(GPtrArray *conditions, const GPtrArray *scripts)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    g_autoptr(Digest) digest = digest_new();
    bool has_file = false;
    FOR_EACH (const Script, script, scripts) {
        g_autofree char *name = g_path_get_basename(script->builtin ?: script->path ?: "");
        if (scripts->len > 1)
            strings_add(names, "%s@%d", name, script->weight);
        else
            strings_add(names, "%s", name);
        digest_add(digest, script->builtin ?: script->text);
        digest_add_integer(digest, script->weight);
        has_file |= !script->builtin;
    }
    set_list(conditions, "script", names);
    if (has_file)
        set_digest(conditions, "script_sha256", digest);
}

static void describe_data(GPtrArray *conditions, const Workload *workload)
{
    g_autoptr(GPtrArray) variables = list_new(g_free);
    FOR_EACH (const Pair, variable, workload->variables) {
        g_autofree char *value = secrets_hide_free_text(variable->name, variable->value);
        strings_add(variables, "%s=%s", variable->name, value);
    }
    set_list(conditions, "variables", variables);
    g_autoptr(Digest) digest = digest_new();
    digest_add_pairs(digest, workload->variables);
    if (variables->len > 0)
        set_digest(conditions, "variables_sha256", digest);
    if (workload->setup && workload->setup->path) {
        g_autofree char *name = g_path_get_basename(workload->setup->path);
        pairs_set(conditions, "setup", name);
        pairs_set(conditions, "setup_sha256", workload->setup->sha256);
    }
    pairs_set(conditions, "cache", cache_state_name(workload->cache));
    if (workload->shares_data)
        pairs_set(conditions, "reset", "trial");
}

static void describe_load(GPtrArray *conditions, const Workload *workload)
{
    pairs_set(conditions, "protocol", workload->protocol);
    if (workload->transactions)
        pairs_set(conditions, "transactions", format_integer(workload->transactions).text);
    else
        set_seconds(conditions, "duration", workload->duration_seconds);
    set_seconds(conditions, "warmup", workload->warmup_seconds);
    if (workload->threads)
        pairs_set(conditions, "threads", format_integer(workload->threads).text);
    if (workload->rate)
        pairs_set(conditions, "rate", format_integer(workload->rate).text);
    if (workload->reconnect)
        pairs_set(conditions, "reconnect", "true");
    if (workload->repeats > 1)
        pairs_set(conditions, "repeats", format_integer(workload->repeats).text);
}

static void describe_hooks(GPtrArray *conditions, const Workload *workload)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    g_autoptr(Digest) digest = digest_new();
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        if (workload->hooks[hook])
            strings_add(names, "%s", hook_name(hook));
        digest_add(digest, workload->hooks[hook]);
    }
    set_list(conditions, "hooks", names);
    if (names->len > 0)
        set_digest(conditions, "hooks_sha256", digest);
}

WorkloadRecord *record_workload(CampaignRecord *campaign, const Workload *workload)
{
    WorkloadRecord *record = record_add_workload(campaign);
    record->name = g_strdup(workload->name);
    record->metric = g_strdup(workload->metric->name);
    record->rate = workload->rate;
    describe_scripts(record->conditions, workload->scripts);
    describe_load(record->conditions, workload);
    describe_data(record->conditions, workload);
    describe_hooks(record->conditions, workload);
    return record;
}

void record_saved_workloads(CampaignRecord *campaign, const char *folder)
{
    g_autofree char *path = path_join(folder, SAVED_MATRIX_FILE);
    g_autoptr(Node) matrix = yaml_load(path, NULL);
    const Node *workloads = node_get(matrix, "workloads");
    if (!workloads || workloads->kind != NODE_MAP)
        return;
    FOR_EACH (Node, node, workloads->children) {
        /* A setup may be a dump of many gigabytes, so it is named and not read. */
        const Node *setup = node_get(node, "setup");
        g_autofree char *setup_name =
            setup && setup->text ? g_path_get_basename(setup->text) : NULL;
        node_remove(node, "setup");

        /* Errors are dropped: a script that is gone does not change the workload's rate. */
        Fields ignored = fields_open(NULL, "a matrix");
        Workload *workload = workload_read(node, NULL, &ignored);
        const WorkloadRecord *record = record_workload(campaign, workload);
        if (setup_name)
            pairs_set(record->conditions, "setup", setup_name);
        workload_free(workload);
        fields_close(&ignored, NULL);
    }
}

static void add_settings(GPtrArray *settings, const Node *node, const char *path)
{
    if (node->kind == NODE_TEXT) {
        pairs_set(settings, path, node->text);
        return;
    }
    g_autoptr(GPtrArray) items = list_new(g_free);
    FOR_EACH (const Node, child, node->children) {
        if (node->kind == NODE_LIST) {
            strings_add_all(items, child->text, NULL);
        } else if (!g_str_has_prefix(child->key, "x-")) {
            g_autofree char *below = g_strjoin("", path, *path ? "." : "", child->key, NULL);
            add_settings(settings, child, below);
        }
    }
    set_list(settings, path, items);
}

void record_settings(VariantRecord *record, const Variant *variant)
{
    add_settings(record->settings, variant->source, "");
    /* A share of the memory, such as 25%, is shown as the size that the server got. */
    FOR_EACH (const Pair, share, variant->asked->shares) {
        g_autofree char *path = g_strconcat("postgres.", share->name, NULL);
        g_autofree char *value = g_strdup_printf(
            "%s (%s)", pairs_get(variant->asked->postgres, share->name), share->value);
        pairs_set(record->settings, path, value);
    }
}
