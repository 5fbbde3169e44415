/* Refuses the workload keys of a level that cannot work. workload_versions.h declares this. */
#include "config/workload_versions.h"

#include "base/process.h"
#include "base/text.h"

static void refuse_bare_keys(Fields *level, const Node *declared)
{
    g_autoptr(GPtrArray) keys = list_new(g_free);
    strings_add_all(keys, "protocol", "rate", "setup", "variables", NULL);
    for (WorkloadKind kind = 0; kind < WORKLOAD_KIND_COUNT; kind++)
        strings_add_once(keys, workload_kind_key(kind));
    g_autoptr(GPtrArray) names = node_keys(declared);
    FOR_EACH (const char, key, keys)
        if (node_get(level->map, key))
            error_set_at(fields_error(level), field_any(level, key)->at,
                         "%s is a key of a workload, so a level must name that workload" HINT
                         "write `workloads: {%s: {%s: ...}}` in the level",
                         key, names->len > 0 ? (const char *)names->pdata[0] : "NAME", key);
}

void level_check_workloads(Fields *level, const Node *document)
{
    const Node *declared = node_get(document, "workloads");
    refuse_bare_keys(level, declared);
    const Node *changes = field_map(level, "workloads");
    if (!changes || !declared || declared->kind != NODE_MAP)
        return;
    g_autoptr(GPtrArray) names = node_keys(declared);
    FOR_EACH (const Node, change, changes->children) {
        if (!node_get(declared, change->key)) {
            g_autofree char *hint = suggestion(change->key, names, "workloads");
            error_set_at(fields_error(level), change->at,
                         "\"%s\" is none of the matrix's workloads, and a level cannot add one" HINT
                         "%s",
                         change->key, hint);
        } else if (change->kind == NODE_TEXT || change->kind == NODE_LIST) {
            error_set_at(fields_error(level), change->at,
                         "a level takes a map of the keys that it changes in the workload %s" HINT
                         "write `%s: {protocol: prepared}`, for example",
                         change->key, change->key);
        } else if (node_get(change, "metrics")) {
            error_set_at(fields_error(level), node_get(change, "metrics")->at,
                         "a level cannot change `metrics`, which all variants must share" HINT
                         "write them in the workload itself, with patterns that fit every level");
        }
    }
}

static bool arrays_differ(GArray *one, GArray *other)
{
    return one->len != other->len ||
           (one->len > 0 &&
            memcmp(one->data, other->data, (size_t)one->len * g_array_get_element_size(one)) != 0);
}

/* Returns the place at which a level gives either version one of these keys. */
static Position place_in_level(const Node *declared, const Workload *const sides[2],
                               const char *const *keys)
{
    for (; *keys; keys++) {
        for (int side = 1; side >= 0; side--) {
            const Node *node = node_get(sides[side]->source, *keys);
            if (node && node != node_get(declared, *keys))
                return node->at;
        }
    }
    return declared->at;
}

/* Variants are compared measurement by measurement, so they must all make the same ones. */
static bool check_same_cells(const Node *declared, const WorkloadVersion *first,
                             const WorkloadVersion *version, GError **error)
{
    const Workload *const sides[] = {first->workload, version->workload};
    const Workload *a = sides[0], *b = sides[1];
    const struct {
        bool differs;
        const char *key;
        const char *example;
    } lists[] = {
        {arrays_differ(a->sizes, b->sizes), "size", "[1GB, 10GB]"},
        {arrays_differ(a->scales, b->scales), "scale", "[10, 100]"},
        {arrays_differ(a->clients, b->clients), "clients", "[4, 16]"},
        {arrays_differ(first->rates, version->rates), "rate", "[1000, 2000]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i].differs)
            return fail_at(error, place_in_level(declared, sides, ARGV(lists[i].key)),
                           "the variants differ in `%s` of the workload %s, and so would not make "
                           "the same measurements" HINT
                           "list all the values in the workload itself, as in `%s: %s`: each "
                           "variant is then measured at each",
                           lists[i].key, a->name, lists[i].key, lists[i].example);
    const char *key = a->repeats != b->repeats           ? "repeats"
                      : a->shares_data != b->shares_data ? "reset"
                                                         : NULL;
    return !key || fail_at(error, place_in_level(declared, sides, ARGV(key)),
                           "the variants differ in `%s` of the workload %s, and so would not make "
                           "the same measurements" HINT
                           "set it in the workload itself, or make a workload for each value",
                           key, a->name);
}

bool versions_check_comparable(const Node *declared, const WorkloadVersion *first,
                               const WorkloadVersion *version, GError **error)
{
    const Workload *const sides[] = {first->workload, version->workload};
    const Workload *a = sides[0], *b = sides[1];
    if (a->kind != b->kind) {
        const char *one = workload_kind_key(a->kind), *other = workload_kind_key(b->kind);
        return fail_at(error, place_in_level(declared, sides, ARGV(other, one)),
                       "some variants run the workload %s as a `%s` and others as a `%s`, whose "
                       "figures cannot be compared" HINT
                       "give every level the same one of these keys, or make two workloads",
                       a->name, one, other);
    }
    if (!check_same_cells(declared, first, version, error))
        return false;
    return streq(a->metric->name, b->metric->name) ||
           fail_at(error, place_in_level(declared, sides, ARGV("metric", "rate")),
                   "some variants would judge the workload %s by %s, and others by %s" HINT
                   "name one metric in the workload itself and none in a level, as in `metric: %s`",
                   a->name, a->metric->name, b->metric->name,
                   a->metric->is_throughput ? b->metric->name : a->metric->name);
}
