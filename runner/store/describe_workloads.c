/* Records the workloads of a plan, and what its levels change in them. describe.h declares this. */
#include "store/describe.h"

#include "base/text.h"

#define HASH_SUFFIX "_sha256"

/* Returns the workload's conditions, with each hash joined to the condition that it identifies. */
static GPtrArray *joined_conditions(const Workload *workload)
{
    g_autoptr(GPtrArray) conditions = pairs_new();
    workload_add_conditions(workload, conditions);
    GPtrArray *joined = pairs_new();
    FOR_EACH (const Pair, condition, conditions)
        if (!g_str_has_suffix(condition->name, HASH_SUFFIX))
            pairs_set(joined, condition->name, condition->value);
    FOR_EACH (const Pair, hash, conditions) {
        if (!g_str_has_suffix(hash->name, HASH_SUFFIX))
            continue;
        g_autofree char *name = g_strndup(hash->name, strlen(hash->name) - strlen(HASH_SUFFIX));
        const char *value = pairs_get(joined, name);
        g_autofree char *text =
            value ? g_strdup_printf("%s (%.12s)", value, hash->value) : g_strndup(hash->value, 12);
        pairs_set(joined, name, text);
    }
    return joined;
}

static void add_differing(GPtrArray *names, const GPtrArray *conditions, const GPtrArray *others)
{
    FOR_EACH (const Pair, condition, conditions)
        if (!streq(pairs_get(others, condition->name), condition->value))
            strings_add_once(names, condition->name);
}

static void remove_condition(GPtrArray *conditions, const char *name)
{
    g_autofree char *hash_name = g_strconcat(name, HASH_SUFFIX, NULL);
    for (unsigned i = conditions->len; i-- > 0;) {
        const Pair *condition = conditions->pdata[i];
        if (streq(condition->name, name) || streq(condition->name, hash_name))
            g_ptr_array_remove_index(conditions, i);
    }
}

/* `place` is the workload's index in each variant's list. */
static void record_differences(CampaignRecord *campaign, WorkloadRecord *record,
                               const GPtrArray *variants, unsigned place)
{
    g_autoptr(GPtrArray) each = list_new(g_ptr_array_unref);
    g_autoptr(GPtrArray) varied = list_new(g_free);
    FOR_EACH (const Variant, variant, variants) {
        const Workload *workload = variant->workloads->pdata[place];
        GPtrArray *conditions = joined_conditions(workload);
        g_ptr_array_add(each, conditions);
        add_differing(varied, each->pdata[0], conditions);
        add_differing(varied, conditions, each->pdata[0]);
        record->rate = MAX(record->rate, workload->rate);
        FOR_EACH (const MetricKind, kind, workload->metrics)
            metric_list_add(campaign->metrics, kind);
    }

    const char *declared = pairs_get(record->conditions, CONDITION_CURVE) ?: record->name;
    FOR_EACH (const char, name, varied) {
        remove_condition(record->conditions, name);
        g_autofree char *path = workload_setting_path(declared, name);
        for (unsigned i = 0; i < variants->len; i++) {
            const VariantRecord *variant = campaign->variants->pdata[i];
            pairs_set(variant->settings, path, pairs_get(each->pdata[i], name) ?: "none");
        }
    }
    pairs_set_list(record->conditions, CONDITION_VARIED, varied);
}

void record_workloads(CampaignRecord *campaign, const GPtrArray *variants)
{
    const Variant *baseline = variants->pdata[0];
    for (unsigned place = 0; place < baseline->workloads->len; place++) {
        const Workload *workload = baseline->workloads->pdata[place];
        WorkloadRecord *record = record_workload(campaign, workload);
        if (workload->curve)
            pairs_set(record->conditions, CONDITION_CURVE, workload->curve);
        bool is_varied = false;
        FOR_EACH (const Variant, variant, variants)
            is_varied |= variant->workloads->pdata[place] != workload;
        if (is_varied)
            record_differences(campaign, record, variants, place);
    }
}
