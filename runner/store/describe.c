#include "store/describe.h"

#include "base/file.h"
#include "base/text.h"
#include "yaml/yaml_file.h"

WorkloadRecord *record_workload(CampaignRecord *campaign, const Workload *workload)
{
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        metric_list_add(campaign->metrics, kind);
    FOR_EACH (const MetricKind, kind, workload->metrics)
        metric_list_add(campaign->metrics, kind);
    WorkloadRecord *record = record_add_workload(campaign);
    record->name = g_strdup(workload->name);
    record->metric = g_strdup(workload->metric->name);
    record->rate = workload->rate;
    workload_add_conditions(workload, record->conditions);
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
    pairs_set_list(settings, path, items);
}

void record_settings(VariantRecord *record, const Variant *variant)
{
    /* The keys of workloads may hold private SQL and commands. record_workloads describes them. */
    g_autoptr(Node) settings = node_copy(variant->source);
    node_remove(settings, "workloads");
    add_settings(record->settings, settings, "");
    /* A share of the memory, such as 25%, is shown as the size that the server got. */
    FOR_EACH (const Pair, share, variant->asked->shares) {
        g_autofree char *path = g_strconcat("postgres.", share->name, NULL);
        g_autofree char *value = g_strdup_printf(
            "%s (%s)", pairs_get(variant->asked->postgres, share->name), share->value);
        pairs_set(record->settings, path, value);
    }
}
