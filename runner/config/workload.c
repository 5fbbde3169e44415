#include "config/workload.h"

#include <math.h>

#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"

#define LONGEST_RUN_SECONDS (30 * 86400)

static const char *const protocols[] = {"simple", "extended", "prepared", NULL};
static const char *const cache_states[] = {"warm", "prewarmed", "cold", NULL};

const char *cache_state_name(CacheState state)
{
    return cache_states[state];
}

const char *hook_name(Hook hook)
{
    static const char *const names[HOOK_COUNT] = {"before", "during", "after"};
    return names[hook];
}

static const Node *field_seconds(Fields *fields, const char *key, int least, int *value)
{
    double seconds;
    const Node *node = field_duration(fields, key, &seconds);
    if (!node)
        return NULL;
    if (seconds < least || seconds > LONGEST_RUN_SECONDS || fabs(seconds - round(seconds)) > 1e-6)
        error_set_at(fields_error(fields), node->at,
                     "%s: pgbench cannot run for %s" HINT "give whole seconds, from %ds to 30 days",
                     key, node->text, least);
    else
        *value = (int)lround(seconds);
    return node;
}

static GArray *counts_of(int count)
{
    GArray *counts = g_array_new(false, false, sizeof(int));
    return g_array_append_val(counts, count);
}

static void refuse_both(Fields *fields, const Node *one, const Node *other)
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
    workload->setup = setup_read(fields, workload->scripts);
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

static void read_length(Fields *fields, Workload *workload)
{
    const Node *duration = field_seconds(fields, "duration", 1, &workload->duration_seconds);
    const Node *count =
        field_count(fields, "transactions", (Range){1, G_MAXINT}, &workload->transactions);
    refuse_both(fields, duration, count);
    if (count)
        workload->duration_seconds = 0;
}

static void read_starting_state(Fields *fields, Workload *workload)
{
    const char *cache = cache_states[CACHE_WARM];
    field_word(fields, "cache", cache_states, &cache);
    while (cache_states[workload->cache] != cache)
        workload->cache++;

    workload->warmup_seconds = workload->cache == CACHE_COLD ? 0 : 2;
    const Node *warmup = field_seconds(fields, "warmup", 0, &workload->warmup_seconds);
    if (warmup && workload->cache == CACHE_COLD && workload->warmup_seconds > 0)
        error_set_at(fields_error(fields), warmup->at,
                     "a warmup would undo `cache: cold`" HINT "remove it, or make it 0s");

    const char *reset = NULL;
    field_word(fields, "reset", ARGV("measurement", "trial"), &reset);
    workload->shares_data = streq(reset, "trial");
}

const MetricKind *field_metric(Fields *fields)
{
    g_autofree const char **names = g_new0(const char *, metric_kind_count + 1);
    for (size_t i = 0; i < metric_kind_count; i++)
        names[i] = metric_kinds[i].name;
    const char *name = NULL;
    field_word(fields, "metric", names, &name);
    return metric_kind(name);
}

Workload *workload_read(Node *node, const MetricKind *metric, Fields *parent)
{
    Fields fields = fields_open(node, "a workload");
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .name = g_strdup(node->key),
        .kind = DEFAULT_WORKLOAD_KIND,
        .scripts = scripts_read(&fields),
        .variables = pairs_new(),
        .sizes = g_array_new(false, false, sizeof(DataSize)),
        .scales = counts_of(10),
        .clients = counts_of(4),
        .duration_seconds = 10,
        .protocol = protocols[0],
        .repeats = 1,
    };
    read_variables(&fields, workload);
    read_data(&fields, workload);
    field_counts(&fields, "clients", (Range){1, 100000}, workload->clients);
    field_count(&fields, "threads", (Range){1, 10000}, &workload->threads);
    read_length(&fields, workload);
    field_word(&fields, "protocol", protocols, &workload->protocol);
    field_count(&fields, "rate", (Range){1, 100000000}, &workload->rate);
    field_switch(&fields, "reconnect", &workload->reconnect);
    read_starting_state(&fields, workload);
    field_count(&fields, "repeats", (Range){1, 1000}, &workload->repeats);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        field_text(&fields, hook_name(hook), &workload->hooks[hook]);
    /* A rate limit fixes the throughput, so only latency can tell variants apart. */
    const char *usual = workload->rate ? METRIC_LATENCY : METRIC_TPS;
    workload->metric = field_metric(&fields) ?: metric ?: metric_kind(usual);
    fields_close_into(&fields, parent);
    return workload;
}

void workload_free(Workload *workload)
{
    g_free(workload->name);
    g_ptr_array_unref(workload->scripts);
    g_ptr_array_unref(workload->variables);
    g_clear_pointer(&workload->setup, setup_free);
    g_array_unref(workload->sizes);
    g_array_unref(workload->scales);
    g_array_unref(workload->clients);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        g_free(workload->hooks[hook]);
    g_free(workload);
}

bool workload_may_write(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (!streq(script->builtin, "select-only"))
            return true;
    return false;
}

static void digest_add_counts(Digest *digest, const GArray *counts)
{
    digest_add_integer(digest, counts->len);
    FOR_EACH_VALUE (const int, count, counts)
        digest_add_integer(digest, *count);
}

void digest_add_workload(Digest *digest, const Workload *workload)
{
    digest_add(digest, workload->name);
    digest_add_integer(digest, workload->scripts->len);
    FOR_EACH (const Script, script, workload->scripts) {
        digest_add(digest, script->builtin);
        digest_add(digest, script->text);
        digest_add_integer(digest, script->weight);
    }
    digest_add_pairs(digest, workload->variables);
    digest_add(digest, workload->setup ? workload->setup->sha256 : NULL);
    digest_add_counts(digest, workload->scales);
    digest_add_counts(digest, workload->clients);
    digest_add(digest, workload->protocol);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        digest_add(digest, workload->hooks[hook]);

    const int numbers[] = {
        workload->threads,      workload->warmup_seconds, workload->duration_seconds,
        workload->transactions, workload->rate,           workload->reconnect,
        (int)workload->cache,   workload->repeats,        workload->shares_data};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        digest_add_integer(digest, numbers[i]);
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
    pairs_set_list(conditions, "script", names);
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
    pairs_set_list(conditions, "variables", variables);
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
    pairs_set_list(conditions, "hooks", names);
    if (names->len > 0)
        set_digest(conditions, "hooks_sha256", digest);
}

void workload_add_conditions(const Workload *workload, GPtrArray *conditions)
{
    describe_scripts(conditions, workload->scripts);
    describe_load(conditions, workload);
    describe_data(conditions, workload);
    describe_hooks(conditions, workload);
}
