#include "config/workload_versions.h"

#include "base/process.h"
#include "base/text.h"
#include "base/units.h"

#define MOST_VERSIONS 1000
#define MOST_RATES 50

struct WorkloadVersions {
    GHashTable *by_changes; /* WorkloadVersion, by the key that version_key() gives */
    GPtrArray *all;         /* every WorkloadVersion's workload */
    GPtrArray *views;       /* the Nodes from which versions were read */
};

typedef struct {
    Matrix *matrix;
    const Node *metric;
    Fields *fields;
} VersionReader;

const char *workload_alternative_key(const char *key)
{
    static const char *const pairs[][2] = {{"duration", "transactions"}, {"scale", "size"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        for (int side = 0; side < 2; side++)
            if (streq(pairs[i][side], key))
                return pairs[i][!side];
    return NULL;
}

/* Returns NULL if the level leaves the workload as it is. */
static Node *change_in(const Node *level, const Node *declared)
{
    Node *change = node_get(node_get(level, "workloads"), declared->key);
    return change && change->kind == NODE_MAP && change->children->len > 0 ? change : NULL;
}

static bool is_varied(const Matrix *matrix, const Node *declared)
{
    if (matrix->factors)
        FOR_EACH (const Node, factor, matrix->factors->children)
            FOR_EACH (const Node, level, factor->children)
                if (change_in(level, declared))
                    return true;
    return false;
}

static char *version_key(const Node *declared, const GPtrArray *levels)
{
    GString *key = g_string_new(declared->key);
    FOR_EACH (const Node, level, levels)
        if (change_in(level, declared))
            g_string_append_printf(key, "/%p", (const void *)level);
    return g_string_free(key, false);
}

/*
 * A view is a map that borrows its values. Reading a value notes in it which file it names, and
 * that note must reach the matrix's own document, which is saved with copies of those files.
 */
static Node *view_of(WorkloadVersions *versions, const Node *map)
{
    Node *view = node_new(NODE_MAP, map->at);
    view->key = g_strdup(map->key);
    g_ptr_array_set_free_func(view->children, NULL);
    g_ptr_array_extend(view->children, map->children, NULL, NULL);
    g_ptr_array_add(versions->views, view);
    return view;
}

static void view_set(Node *view, Node *value)
{
    unsigned index;
    if (g_ptr_array_find(view->children, node_get(view, value->key), &index))
        view->children->pdata[index] = value;
    else
        g_ptr_array_add(view->children, value);
}

/* Maps merge key by key, except that a weighted script and a set of files are each one value. */
static void view_merge(WorkloadVersions *versions, Node *view, const Node *change)
{
    FOR_EACH (Node, value, change->children) {
        const Node *old = node_get(view, value->key);
        const bool merges = old && old->kind == NODE_MAP && value->kind == NODE_MAP &&
                            !g_strv_contains(ARGV("script", "files"), value->key);
        const bool is_none = streq(value->text, "none") && !streq(view->key, "variables") &&
                             g_strv_contains(ARGV("setup", "rate"), value->key);
        if (value->kind == NODE_EMPTY || is_none) {
            node_remove(view, value->key);
        } else if (merges) {
            Node *inner = view_of(versions, old);
            view_merge(versions, inner, value);
            view_set(view, inner);
        } else {
            view_set(view, value);
        }
    }
}

static Node *merged_keys(WorkloadVersions *versions, Node *declared, const GPtrArray *levels)
{
    if (declared->kind == NODE_TEXT || declared->kind == NODE_LIST)
        return declared;
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    FOR_EACH (const Node, level, levels)
        if (change_in(level, declared))
            g_ptr_array_add(changes, change_in(level, declared));

    Node *view = view_of(versions, declared);
    /* A level replaces the workload's alternative, but two levels that disagree are a mistake. */
    FOR_EACH (const Node, change, changes)
        FOR_EACH (const Node, value, change->children)
            if (workload_alternative_key(value->key))
                node_remove(view, workload_alternative_key(value->key));
    FOR_EACH (const Node, change, changes)
        view_merge(versions, view, change);
    return view;
}

/* The driver's own reader judges each rate, as the only key of a workload. */
static double read_rate(Fields *fields, const Node *item)
{
    g_autoptr(Node) alone = node_new(NODE_MAP, item->at);
    node_set(alone, "rate", node_copy(item));
    Workload *workload = workload_read(alone, NULL, fields);
    const double rate = workload->rate;
    workload_free(workload);
    return rate;
}

/* Reads a list of rates, and leaves only the first of them in the view. */
static void take_rates(const VersionReader *reader, Node *view, GArray *rates)
{
    const Node *list = node_get(view, "rate");
    if (!list || list->kind != NODE_LIST)
        return;
    if (list->children->len == 0 || list->children->len > MOST_RATES) {
        error_set_at(fields_error(reader->fields), list->at,
                     "rate lists %u rates" HINT "list from 1 to %d, as in [1000, 2000, 4000]",
                     list->children->len, MOST_RATES);
        node_remove(view, "rate");
        return;
    }
    FOR_EACH (const Node, item, list->children) {
        const double rate = read_rate(reader->fields, item);
        FOR_EACH_VALUE (const double, earlier, rates)
            if (rate > 0 && *earlier == rate)
                error_set_at(fields_error(reader->fields), item->at,
                             "rate lists %s twice" HINT "to repeat a measurement, raise `rounds`",
                             item->text);
        if (list->children->len > 1)
            g_array_append_val(rates, rate);
    }
    Node *first = node_copy(list->children->pdata[0]);
    first->key = g_strdup("rate");
    g_ptr_array_add(reader->matrix->versions->views, first);
    view_set(view, first);
}

static void free_copy(Workload *copy)
{
    g_free(copy->name);
    g_free(copy);
}

static void add_runs(const VersionReader *reader, WorkloadVersion *version)
{
    Workload *workload = version->workload;
    version->runs = version->rates->len > 0 ? list_new(free_copy) : g_ptr_array_new();
    if (version->rates->len == 0)
        g_ptr_array_add(version->runs, workload);
    FOR_EACH_VALUE (const double, rate, version->rates) {
        Workload *copy = g_memdup2(workload, sizeof *workload);
        copy->name = g_strdup_printf("%s@%s", workload->name, format_number(*rate).text);
        copy->curve = workload->name;
        copy->rate = *rate;
        g_ptr_array_add(version->runs, copy);
        const Node *namesake =
            node_get(node_get(reader->matrix->document, "workloads"), copy->name);
        if (namesake)
            error_set_at(fields_error(reader->fields), namesake->at,
                         "%s is also the name of the workload %s at one of its rates" HINT
                         "choose another name",
                         copy->name, workload->name);
    }
}

static void version_free(WorkloadVersion *version)
{
    g_ptr_array_unref(version->runs);
    g_array_unref(version->rates);
    workload_free(version->workload);
    g_free(version);
}

static WorkloadVersion *version_read(const VersionReader *reader, Node *declared,
                                     const GPtrArray *levels)
{
    WorkloadVersions *versions = reader->matrix->versions;
    const unsigned mistakes_before = mistakes_count(reader->fields->mistakes);
    Node *keys = merged_keys(versions, declared, levels);
    WorkloadVersion *version = g_new(WorkloadVersion, 1);
    *version = (WorkloadVersion){.rates = g_array_new(false, false, sizeof(double))};
    take_rates(reader, keys, version->rates);
    const unsigned written = keys->children->len;
    version->workload = workload_read(keys, reader->metric, reader->fields);
    /* A key that reading adds, such as a command's `files`, is to be saved with the matrix. */
    for (unsigned i = written; i < keys->children->len; i++) {
        declared->kind = NODE_MAP;
        g_ptr_array_add(declared->children, keys->children->pdata[i]);
    }
    version->workload->source = keys;
    add_runs(reader, version);
    version->is_sound = mistakes_count(reader->fields->mistakes) == mistakes_before;

    g_hash_table_insert(versions->by_changes, version_key(declared, levels), version);
    g_ptr_array_add(versions->all, version->workload);
    g_ptr_array_extend(reader->matrix->workloads, version->runs, NULL, NULL);
    return version;
}

/* A setup whose input cannot be tracked must still be loaded only once for all the versions. */
static void share_campaign_id(const WorkloadVersions *versions, const Workload *workload)
{
    FOR_EACH (const Workload, earlier, versions->all) {
        if (earlier == workload || !workload->setup)
            return;
        if (earlier->setup && streq(earlier->name, workload->name)) {
            g_free(workload->setup->campaign_id);
            workload->setup->campaign_id = g_strdup(earlier->setup->campaign_id);
            return;
        }
    }
}

/* The workload is not read by itself, since the levels may give it keys that it needs. */
static void read_varied(const VersionReader *reader, Node *declared)
{
    Matrix *matrix = reader->matrix;
    g_autoptr(GPtrArray) variants =
        matrix->variants_unknown ? NULL : matrix_combinations(matrix, fields_error(reader->fields));
    if (!variants)
        return;
    const WorkloadVersion *first = NULL;
    FOR_EACH (const GPtrArray, levels, variants) {
        g_autofree char *key = version_key(declared, levels);
        if (matrix_excludes(matrix, levels) ||
            g_hash_table_contains(matrix->versions->by_changes, key))
            continue;
        if (matrix->versions->all->len >= MOST_VERSIONS) {
            error_set_at(fields_error(reader->fields), declared->at,
                         "the levels make more than %d versions of the workloads" HINT
                         "split the matrix into smaller ones",
                         MOST_VERSIONS);
            matrix->variants_unknown = true;
            return;
        }
        const WorkloadVersion *version = version_read(reader, declared, levels);
        share_campaign_id(matrix->versions, version->workload);
        if (version->is_sound && first)
            versions_check_comparable(declared, first, version, fields_error(reader->fields));
        else if (version->is_sound)
            first = version;
    }
}

void workload_versions_read(Matrix *matrix, const Node *metric, Fields *fields)
{
    matrix->versions = g_new(WorkloadVersions, 1);
    *matrix->versions = (WorkloadVersions){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)version_free),
        g_ptr_array_new(), list_new(node_free)};
    if (!matrix->declared)
        return;
    const VersionReader reader = {matrix, metric, fields};
    g_autoptr(GPtrArray) no_levels = g_ptr_array_new();
    FOR_EACH (Node, declared, matrix->declared->children) {
        if (is_varied(matrix, declared))
            read_varied(&reader, declared);
        else
            version_read(&reader, declared, no_levels);
    }
}

void workload_versions_free(WorkloadVersions *versions)
{
    g_hash_table_unref(versions->by_changes);
    g_ptr_array_unref(versions->all);
    g_ptr_array_unref(versions->views);
    g_free(versions);
}

const GPtrArray *workload_versions_all(const WorkloadVersions *versions)
{
    return versions->all;
}

GPtrArray *matrix_workloads_of(const Matrix *matrix, const GPtrArray *levels)
{
    GPtrArray *workloads = g_ptr_array_new();
    if (!matrix->declared)
        return workloads;
    FOR_EACH (const Node, declared, matrix->declared->children) {
        g_autofree char *key = version_key(declared, levels);
        const WorkloadVersion *version = g_hash_table_lookup(matrix->versions->by_changes, key);
        if (version)
            g_ptr_array_extend(workloads, version->runs, NULL, NULL);
    }
    return workloads;
}
