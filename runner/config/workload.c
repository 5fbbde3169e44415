#include "config/workload.h"

#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "config/workload_command.h"
#include "config/workload_kind.h"
#include "config/workload_query.h"

#define KEYS_ROW(kind, name) [kind] = &name##_keys,
static const WorkloadKeys *const kinds[WORKLOAD_KIND_COUNT] = {WORKLOAD_KINDS(KEYS_ROW)};

static const char *const cache_states[] = {"warm", "prewarmed", "cold", NULL};

const char *workload_kind_key(WorkloadKind kind)
{
    return kinds[kind]->key;
}

const char *cache_state_name(CacheState state)
{
    return cache_states[state];
}

const char *hook_name(Hook hook)
{
    static const char *const names[HOOK_COUNT] = {"before", "during", "after"};
    return names[hook];
}

void refuse_both(Fields *fields, const Node *one, const Node *other)
{
    if (one && other)
        error_set_at(fields_error(fields), one->at,
                     "a workload has both %s and %s" HINT "remove one of them", one->key,
                     other->key);
}

static void read_variables(Fields *fields, Workload *workload)
{
    const Node *map = field_pairs(fields, "variables", workload->variables);
    if (!map)
        return;
    FOR_EACH (const Pair, variable, workload->variables) {
        const Position at = node_get(map, variable->name)->at;
        if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", variable->name, 0, 0) ||
            !*variable->value)
            error_set_at(fields_error(fields), at,
                         "variables: cannot set \"%s\"" HINT
                         "write a name of letters, digits and _, and a value: `rows: 1000`",
                         variable->name);
        if (g_strv_contains(ARGV("scale", "client_id", "random_seed"), variable->name))
            error_set_at(fields_error(fields), at,
                         "variables: pgbench sets :%s itself" HINT "choose another name",
                         variable->name);
    }
}

static void read_data(Fields *fields, Workload *workload)
{
    workload->setup = setup_read(fields, workload->uses_pgbench_tables);
    pgbench_options_check_setup(fields, workload->options, workload->setup);
    const Node *scale = field_counts(fields, "scale", (Range){1, LARGEST_SCALE}, workload->scales);
    g_autoptr(GPtrArray) texts = list_new(g_free);
    const Node *node = field_texts(fields, "size", texts);
    refuse_both(fields, scale, node);
    if (node && texts->len == 0)
        error_set_at(fields_error(fields), node->at, "size is empty" HINT "write 48GB, or 150%%");

    FOR_EACH (const char, text, texts) {
        DataSize size = {0};
        if (node && !(parse_size(text, &size.bytes) && size.bytes > 0) &&
            !(parse_percent(text, &size.percent_of_buffers) && size.percent_of_buffers > 0))
            error_set_at(fields_error(fields), node->at,
                         "size: \"%s\" is not a size" HINT
                         "write 48GB, or a share of shared_buffers such as 150%%",
                         text);
        g_array_append_val(workload->sizes, size);
    }
}

static void read_starting_state(Fields *fields, Workload *workload)
{
    const char *cache = cache_states[CACHE_WARM];
    field_word(fields, "cache", cache_states, &cache);
    while (cache_states[workload->cache] != cache)
        workload->cache++;

    const char *reset = NULL;
    field_word(fields, "reset", ARGV("measurement", "trial"), &reset);
    workload->shares_data = streq(reset, "trial");
}

const MetricKind *value_metric(Fields *fields, const Node *name, const Workload *workload)
{
    if (!value_is_text(fields, name, "metric"))
        return NULL;
    g_autofree char *lower = g_ascii_strdown(name->text, -1);
    const MetricKind *found = metric_list_find(workload->metrics, name->text) ?: metric_kind(lower);
    if (found)
        return found;
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const MetricKind, kind, workload->metrics)
        strings_add_once(names, kind->name);
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        strings_add_once(names, kind->name);
    g_autofree char *hint = suggestion(name->text, names, "choices");
    error_set_at(fields_error(fields), name->at,
                 "metric: \"%s\" is not one of the choices" HINT "%s", name->text, hint);
    return NULL;
}

/* A campaign would spend its rounds on a metric that its workload never has. */
static void check_metric(Fields *fields, const Node *name, const Workload *workload)
{
    if (workload->command) {
        command_check_metric(fields, name, workload);
        return;
    }
    const char *judged = workload->metric->name;
    const bool is_timed = workload_kind_is_timed(workload->kind);
    const bool needs_transactions =
        metric_comes_from_driver(judged) || g_str_has_suffix(judged, "_per_tx");
    if (streq(judged, METRIC_TIME) ? !is_timed : is_timed && needs_transactions)
        error_set_at(fields_error(fields), name->at,
                     "the workload %s cannot be judged by %s, which a `%s` does not have" HINT
                     "judge that workload by another metric, such as %s",
                     workload->name, judged, workload_kind_key(workload->kind),
                     is_timed ? METRIC_TIME : METRIC_LATENCY);
}

static WorkloadKind read_kind(Fields *fields)
{
    WorkloadKind found = DEFAULT_WORKLOAD_KIND;
    const Node *first = NULL;
    for (WorkloadKind kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        const Node *node = field_any(fields, kinds[kind]->key);
        refuse_both(fields, first, node);
        if (node && !first) {
            first = node;
            found = kind;
        }
    }
    return found;
}

static Workload *workload_new(const char *name, WorkloadKind kind)
{
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .name = g_strdup(name),
        .kind = kind,
        .scripts = scripts_new(),
        .options = pgbench_options_new(),
        .variables = pairs_new(),
        .sizes = g_array_new(false, false, sizeof(DataSize)),
        .scales = g_array_new(false, false, sizeof(int)),
        .clients = g_array_new(false, false, sizeof(int)),
        .repeats = 1,
        .metrics = metric_list_new(),
    };
    const int scale = 10, clients = 1;
    g_array_append_val(workload->scales, scale);
    g_array_append_val(workload->clients, clients);
    return workload;
}

/* Returns the keys for which a kind asks. */
static GPtrArray *keys_of_kind(WorkloadKind kind)
{
    Fields fields = fields_open(NULL, "a workload");
    Workload *empty = workload_new(NULL, kind);
    kinds[kind]->read(&fields, empty);
    workload_free(empty);
    GPtrArray *keys = g_ptr_array_ref(fields.known);
    g_autoptr(Mistakes) ignored = mistakes_new();
    fields_close_all(&fields, ignored);
    return keys;
}

/* Refuses the keys that are left, and that another kind has, by a better message than "unknown". */
static void refuse_keys_of_other_kinds(Fields *fields, WorkloadKind own)
{
    for (WorkloadKind kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) keys = keys_of_kind(kind);
        FOR_EACH (const char, key, keys) {
            if (strings_contain(fields->known, key) || !node_get(fields->map, key))
                continue;
            const Position at = field_any(fields, key)->at;
            if (node_get(fields->map, kinds[own]->key))
                error_set_at(fields_error(fields), at,
                             "%s is a key of a workload with `%s`, but this one has `%s`" HINT
                             "remove it",
                             key, kinds[kind]->key, kinds[own]->key);
            else
                error_set_at(fields_error(fields), at,
                             "%s is a key of a workload with `%s`" HINT "add `%s`, or remove %s",
                             key, kinds[kind]->key, kinds[kind]->key, key);
        }
    }
}

Workload *workload_read(Node *node, const Node *metric, Fields *parent)
{
    Fields fields = fields_open(node, "a workload");
    Workload *workload = workload_new(node->key, read_kind(&fields));
    read_variables(&fields, workload);
    read_starting_state(&fields, workload);
    kinds[workload->kind]->read(&fields, workload);
    read_data(&fields, workload);
    field_count(&fields, "repeats", (Range){1, 1000}, &workload->repeats);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        field_text(&fields, hook_name(hook), &workload->hooks[hook]);
    const Node *named = field_any(&fields, "metric") ?: metric;
    if (named)
        workload->metric = value_metric(&fields, named, workload) ?: workload->metric;
    if (named)
        check_metric(&fields, named, workload);
    refuse_keys_of_other_kinds(&fields, workload->kind);
    fields_close_into(&fields, parent);
    return workload;
}

void workload_free(Workload *workload)
{
    if (kinds[workload->kind]->clear)
        kinds[workload->kind]->clear(workload);
    g_free(workload->name);
    g_ptr_array_unref(workload->scripts);
    g_ptr_array_unref(workload->options);
    g_ptr_array_unref(workload->variables);
    g_clear_pointer(&workload->setup, setup_free);
    g_array_unref(workload->sizes);
    g_array_unref(workload->scales);
    g_array_unref(workload->clients);
    g_ptr_array_unref(workload->metrics);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        g_free(workload->hooks[hook]);
    g_free(workload);
}

GPtrArray *workload_setups(const Workload *workload)
{
    const Query *query = workload->query;
    Setup *const all[] = {workload->setup, query ? query->prepare : NULL,
                          query ? query->timed : NULL};
    GPtrArray *setups = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i])
            g_ptr_array_add(setups, all[i]);
    return setups;
}

bool workload_has_client(const Workload *workload)
{
    return kinds[workload->kind]->has_client;
}

bool workload_may_write(const Workload *workload)
{
    return kinds[workload->kind]->may_write(workload);
}

static void digest_add_counts(Digest *digest, const GArray *counts)
{
    digest_add_integer(digest, counts->len);
    FOR_EACH_VALUE (const int, count, counts)
        digest_add_integer(digest, *count);
}

void digest_add_data_and_clients(Digest *digest, const Workload *workload)
{
    digest_add_pairs(digest, workload->variables);
    digest_add(digest, workload->setup ? workload->setup->sha256 : NULL);
    digest_add_counts(digest, workload->scales);
    digest_add_counts(digest, workload->clients);
}

void digest_add_shared_keys(Digest *digest, const Workload *workload)
{
    digest_add(digest, workload_kind_key(workload->kind));
    digest_add_data_and_clients(digest, workload);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        digest_add(digest, workload->hooks[hook]);
    digest_add_integer(digest, workload->cache);
    digest_add_integer(digest, workload->repeats);
    digest_add_integer(digest, workload->shares_data);
}

void digest_add_workload(Digest *digest, const Workload *workload)
{
    digest_add(digest, workload->name);
    kinds[workload->kind]->digest(digest, workload);
}

void conditions_set_digest(GPtrArray *conditions, const char *name, Digest *digest)
{
    g_autofree char *sha256 = digest_sha256(digest);
    pairs_set(conditions, name, sha256);
}

static void describe_data(GPtrArray *conditions, const Workload *workload)
{
    g_autoptr(GPtrArray) variables = list_new(g_free);
    FOR_EACH (const Pair, variable, workload->variables) {
        g_autofree char *value = secrets_hide_free_text(variable->name, variable->value);
        strings_add(variables, "%s=%s", variable->name, value);
    }
    pairs_set_list(conditions, "variables", variables);
    g_autoptr(Digest) digest = digest_new();
    digest_add_pairs(digest, workload->variables);
    if (variables->len > 0)
        conditions_set_digest(conditions, "variables_sha256", digest);
    if (workload->setup && workload->setup->path) {
        g_autofree char *name = g_path_get_basename(workload->setup->path);
        pairs_set(conditions, "setup", name);
        pairs_set(conditions, "setup_sha256", workload->setup->sha256);
    }
    pairs_set(conditions, "cache", cache_state_name(workload->cache));
    if (workload->shares_data)
        pairs_set(conditions, "reset", "trial");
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
    pairs_set_list(conditions, "hooks", names);
    if (names->len > 0)
        conditions_set_digest(conditions, "hooks_sha256", digest);
}

void workload_add_conditions(const Workload *workload, GPtrArray *conditions)
{
    if (workload->kind != DEFAULT_WORKLOAD_KIND)
        pairs_set(conditions, CONDITION_KIND, workload_kind_key(workload->kind));
    kinds[workload->kind]->describe(workload, conditions);
    if (workload->repeats > 1)
        pairs_set(conditions, "repeats", format_integer(workload->repeats).text);
    describe_data(conditions, workload);
    describe_hooks(conditions, workload);
}

WorkloadKind workload_kind_of(const GPtrArray *conditions)
{
    for (WorkloadKind kind = 0; kind < WORKLOAD_KIND_COUNT; kind++)
        if (streq(pairs_get(conditions, CONDITION_KIND), workload_kind_key(kind)))
            return kind;
    return DEFAULT_WORKLOAD_KIND;
}
