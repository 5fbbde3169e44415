#include "config/override.h"

#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "config/settings.h"
#include "config/vary.h"
#include "config/workload_versions.h"
#include "yaml/yaml_file.h"

/* Returns every level of every factor. The nodes are borrowed. */
static GPtrArray *all_levels(const Node *matrix)
{
    GPtrArray *levels = g_ptr_array_new();
    const Node *factors = node_get(matrix, "factors");
    if (factors)
        FOR_EACH (const Node, factor, factors->children)
            g_ptr_array_extend(levels, factor->children, NULL, NULL);
    return levels;
}

static bool normalize_names(Node *matrix, GError **error)
{
    g_autoptr(GPtrArray) levels = all_levels(matrix);
    FOR_EACH (Node, level, levels)
        if (!settings_normalize_names(level, error))
            return false;
    return settings_normalize_names(matrix, error);
}

/* Merging would otherwise turn a misspelt name into a new workload, factor or level. */
static bool check_names_exist(const Node *known, const Node *change, const char *plural,
                              GError **error)
{
    if (!change || change->kind != NODE_MAP)
        return true;
    FOR_EACH (const Node, child, change->children) {
        if (node_get(known, child->key))
            continue;
        g_autoptr(GPtrArray) names = node_keys(known);
        g_autofree char *hint = suggestion(child->key, names, plural);
        return fail_at(error, child->at, "\"%s\" is none of the matrix's %s" HINT "%s", child->key,
                       plural, hint);
    }
    return true;
}

static bool check_change(const Node *matrix, const Node *change, GError **error)
{
    const Node *factors = node_get(matrix, "factors");
    const Node *changed = node_get(change, "factors");
    if (!check_names_exist(node_get(matrix, "workloads"), node_get(change, "workloads"),
                           "workloads", error) ||
        !check_names_exist(factors, changed, "factors", error))
        return false;
    if (changed && changed->kind == NODE_MAP)
        FOR_EACH (const Node, factor, changed->children)
            if (!check_names_exist(node_get(factors, factor->key), factor, "levels", error))
                return false;
    return true;
}

/* Some keys of a workload are alternatives. `map` and `change` are each a matrix or a level. */
static void drop_alternatives(const Node *map, const Node *change)
{
    const Node *changed = node_get(change, "workloads");
    if (!changed || changed->kind != NODE_MAP)
        return;
    FOR_EACH (const Node, workload, changed->children) {
        Node *old = node_get(node_get(map, "workloads"), workload->key);
        FOR_EACH (const Node, value, workload->children)
            if (workload_alternative_key(value->key))
                node_remove(old, workload_alternative_key(value->key));
    }
}

static void drop_alternatives_in_levels(const Node *matrix, const Node *change)
{
    const Node *factors = node_get(matrix, "factors");
    if (!factors)
        return;
    FOR_EACH (const Node, factor, factors->children) {
        const Node *changed = node_get(node_get(change, "factors"), factor->key);
        FOR_EACH (const Node, level, factor->children) {
            drop_alternatives(level, change);
            drop_alternatives(level, node_get(changed, level->key));
        }
    }
}

/* A workload that times one operation takes as long as that does. A level may make it one. */
static bool has_duration(Node *matrix, const char *name)
{
    g_autoptr(GPtrArray) places = all_levels(matrix);
    g_ptr_array_add(places, matrix);
    FOR_EACH (const Node, place, places) {
        const Node *workload = node_get(node_get(place, "workloads"), name);
        if (node_get(workload, "query") || node_get(workload, "server"))
            return false;
    }
    return true;
}

static bool apply_change(Node *matrix, Node *change, GError **error)
{
    if (!normalize_names(change, error) || !check_change(matrix, change, error))
        return false;

    /* A change at the top outranks the levels, which would otherwise hide it. */
    g_autoptr(GPtrArray) levels = all_levels(matrix);
    FOR_EACH (Node, level, levels)
        node_subtract(level, change);
    drop_alternatives(matrix, change);
    drop_alternatives_in_levels(matrix, change);
    node_merge(matrix, change);
    return true;
}

static bool apply_quick(Node *matrix, bool wanted, GError **error)
{
    const Node *section = node_get(matrix, "quick");
    g_autoptr(Node) quick = section ? node_copy(section) : NULL;
    node_remove(matrix, "quick");
    if (quick && quick->kind != NODE_MAP && quick->kind != NODE_EMPTY)
        return fail_at(error, quick->at, "quick must be a map" HINT "write quick: {rounds: 2}");
    if (wanted && !quick)
        say_warning("%s has no `quick` section, so --quick changes nothing", matrix->at.file);
    return !wanted || !quick || apply_change(matrix, quick, error);
}

/* A key may itself hold dots, as the level 6.12 and the sysctl vm.swappiness do. */
static size_t first_key_length(const char *path, const Node *map, const char *map_key)
{
    static const char *const maps_of_names[] = {"postgres", "sysctl", "sysfs", NULL};
    size_t length = strcspn(path, ".");
    if (map && map->kind == NODE_MAP) {
        FOR_EACH (const Node, child, map->children) {
            const size_t known = strlen(child->key);
            if (known > length && g_str_has_prefix(path, child->key) && strchr(".", path[known]))
                length = known;
        }
    }
    /* A factor may be named postgres, and then holds levels rather than values. */
    const Node *first = map && map->children->len ? map->children->pdata[0] : NULL;
    const bool holds_values = !first || first->kind == NODE_TEXT;
    return map_key && holds_values && g_strv_contains(maps_of_names, map_key) ? strlen(path)
                                                                              : length;
}

/* Returns a map that holds just `value`, at the end of a dotted path through `existing`. */
static Node *nest(const char *path, Node *value, const Node *existing, const char *existing_key)
{
    const size_t length = first_key_length(path, existing, existing_key);
    g_autofree char *key = g_strndup(path, length);
    Node *map = node_new(NODE_MAP, value->at);
    node_set(map, key,
             path[length] ? nest(path + length + 1, value, node_get(existing, key), key) : value);
    return map;
}

static bool apply_option(Node *matrix, const char *option, const char *path, const char *text,
                         GError **error)
{
    const Position at = {option, 0};
    if (!g_utf8_validate(path, -1, NULL) || !g_utf8_validate(text, -1, NULL))
        return fail_at(error, at, "the argument is not UTF-8");
    g_auto(GStrv) keys = g_strsplit(path, ".", DEEPEST_NESTING + 1);
    if (g_strv_length(keys) > DEEPEST_NESTING)
        return fail_at(error, at, "values are nested more than %d deep", DEEPEST_NESTING);
    Node *value =
        *text == '[' || *text == '{' ? yaml_parse(text, at, error) : node_new_text(text, at);
    if (!value)
        return false;
    g_autoptr(Node) change = nest(path, value, matrix, NULL);
    return apply_change(matrix, change, error);
}

/* A workload that changes its kind keeps only the keys that serve every kind. */
static void change_kind(Node *workload, const char *kind)
{
    const bool is_script = !node_get(workload, "query") && !node_get(workload, "command") &&
                           !node_get(workload, "server");
    if (node_get(workload, kind) || (is_script && streq(kind, "script")))
        return;
    g_autoptr(GPtrArray) keys = node_keys(workload);
    FOR_EACH (const char, key, keys)
        if (!g_strv_contains(
                ARGV("setup", "scale", "size", "cache", "repeats", "before", "during", "after"),
                key))
            node_remove(workload, key);
}

/* Each text is a file or SQL, and never YAML. Several of them make a list. */
static bool set_in_workloads(Node *matrix, const char *option, const char *const *texts,
                             GError **error)
{
    const Node *workloads = node_get(matrix, "workloads");
    if (!texts || !*texts || !workloads)
        return true;
    const Position at = {option, 0};
    const char *key = option + strlen("--");
    g_autoptr(Node) list = node_new(NODE_LIST, at);
    for (; *texts; texts++) {
        if (!g_utf8_validate(*texts, -1, NULL))
            return fail_at(error, at, "the argument is not UTF-8");
        g_ptr_array_add(list->children, node_new_text(*texts, at));
    }
    g_autoptr(GPtrArray) levels = all_levels(matrix);
    FOR_EACH (Node, workload, workloads->children) {
        /* Like any override, the option outranks the levels. */
        FOR_EACH (const Node, level, levels)
            node_remove(node_get(node_get(level, "workloads"), workload->key), key);
        if (workload->kind != NODE_MAP && workload->kind != NODE_EMPTY)
            continue;
        workload->kind = NODE_MAP;
        if (!streq(key, "setup"))
            change_kind(workload, key);
        node_set(workload, key,
                 node_copy(list->children->len > 1 ? list : list->children->pdata[0]));
    }
    return true;
}

static bool apply_load(Node *matrix, const Overrides *overrides, GError **error)
{
    if (overrides->scripts && overrides->query)
        return fail(error, ERROR_INPUT,
                    "--script does not go with --query" HINT
                    "pgbench repeats a script, and a query is timed by itself; give one of them");
    return set_in_workloads(matrix, "--script", overrides->scripts, error) &&
           set_in_workloads(matrix, "--query", ARGV(overrides->query), error) &&
           set_in_workloads(matrix, "--setup", ARGV(overrides->setup), error);
}

bool overrides_apply(Node *matrix, const Overrides *overrides, GError **error)
{
    if (!normalize_names(matrix, error) || !apply_quick(matrix, overrides->quick, error) ||
        !apply_load(matrix, overrides, error))
        return false;

    for (const char *const *set = overrides->sets; set && *set; set++) {
        g_auto(GStrv) sides = g_strsplit(*set, "=", 2);
        if (g_strv_length(sides) != 2 || !*sides[0])
            return fail(error, ERROR_INPUT,
                        "--set %s is not KEY=VALUE" HINT "as in --set postgres.work_mem=8MB", *set);
        if (!apply_option(matrix, "--set", sides[0], sides[1], error))
            return false;
    }
    /* This comes after --set, which would take the varied value out of the new levels. */
    if (overrides->varies && !vary_apply(matrix, overrides->varies, error))
        return false;

    g_autoptr(GPtrArray) workloads = node_keys(node_get(matrix, "workloads"));
    FOR_EACH (const char, name, workloads) {
        g_autofree char *duration = g_strdup_printf("workloads.%s.duration", name);
        g_autofree char *metric = g_strdup_printf("workloads.%s.metric", name);
        if (overrides->duration && has_duration(matrix, name) &&
            !apply_option(matrix, "--duration", duration, overrides->duration, error))
            return false;
        if (overrides->metric &&
            !apply_option(matrix, "--metric", metric, overrides->metric, error))
            return false;
    }
    if (overrides->budget && !apply_option(matrix, "--budget", "budget", overrides->budget, error))
        return false;
    if ((overrides->profile || overrides->profile_rounds) &&
        !apply_option(matrix, "--profile", "profile", "true", error))
        return false;
    if (overrides->profile_rounds && !apply_option(matrix, "--profile-rounds", "profile_rounds",
                                                   overrides->profile_rounds, error))
        return false;
    if (overrides->slice && !apply_option(matrix, "--slice", "slice", overrides->slice, error))
        return false;
    if (overrides->rounds && !apply_option(matrix, "--rounds", "rounds", overrides->rounds, error))
        return false;
    return !overrides->edit || overrides->edit->apply(overrides->edit, matrix, error);
}
