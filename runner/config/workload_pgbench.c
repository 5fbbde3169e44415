/* The keys of a workload that pgbench runs. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "config/workload_kind.h"

#define LONGEST_RUN_SECONDS (30 * 86400)
#define MOST_CHECKPOINTS 1000
#define LONGEST_LIMIT_SECONDS 86400
#define LEAST_RATE 0.001
#define MOST_RATE 1e8

static const char *const protocols[] = {"simple", "extended", "prepared", NULL};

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

/* A user's own script is taken to write, since nothing proves that it does not. */
static bool may_write(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (!streq(script->builtin, "select-only"))
            return true;
    return false;
}

/* Reads a length that is either a time or `{checkpoints: N}`, and sets the other one to 0. */
static const Node *field_length(Fields *fields, const Workload *workload, const char *key,
                                int least_seconds, int *seconds, int *checkpoints)
{
    const Node *given = node_get(fields->map, key);
    if (!given || given->kind != NODE_MAP)
        return field_seconds(fields, key, least_seconds, seconds);
    Node *map = field_map(fields, key);
    Fields inner = fields_open(map, key);
    field_count(&inner, "checkpoints", (Range){1, MOST_CHECKPOINTS}, checkpoints);
    fields_close_into(&inner, fields);
    *seconds = 0;
    if (map->children->len == 0)
        error_set_at(fields_error(fields), map->at,
                     "%s is empty" HINT "write a time such as 30s, or {checkpoints: 2}", key);
    if (*checkpoints && !may_write(workload) && !node_get(fields->map, hook_name(HOOK_DURING)))
        error_set_at(fields_error(fields), map->at,
                     "%s: select-only writes nothing, so no checkpoint would come" HINT
                     "give a time, or a script that writes",
                     key);
    return map;
}

static void read_length(Fields *fields, Workload *workload)
{
    const Node *duration =
        field_length(fields, workload, "duration", 1, &workload->duration_seconds,
                     &workload->duration_checkpoints);
    const Node *count =
        field_count(fields, "transactions", (Range){1, G_MAXINT}, &workload->transactions);
    refuse_both(fields, duration, count);
    if (count)
        workload->duration_seconds = 0;
    if (duration && workload->duration_checkpoints && workload->cache == CACHE_COLD)
        error_set_at(fields_error(fields), duration->at,
                     "a duration in checkpoints needs a warmup, which would undo `cache: cold`" HINT
                     "give the duration as a time");
}

static void read_warmup(Fields *fields, Workload *workload)
{
    const bool is_cold = workload->cache == CACHE_COLD;
    workload->warmup_seconds = is_cold || workload->duration_checkpoints ? 0 : 2;
    const Node *warmup = field_length(fields, workload, "warmup", 0, &workload->warmup_seconds,
                                      &workload->warmup_checkpoints);
    if (warmup && is_cold && (workload->warmup_seconds || workload->warmup_checkpoints))
        error_set_at(fields_error(fields), warmup->at,
                     "a warmup would undo `cache: cold`" HINT "remove it, or make it 0s");
    /* Whole cycles can only begin as a checkpoint ends. */
    if (workload->duration_checkpoints)
        workload->warmup_checkpoints = MAX(workload->warmup_checkpoints, 1);
}

static void read_latency_limit(Fields *fields, Workload *workload)
{
    double seconds;
    const Node *node = field_duration(fields, "latency_limit", &seconds);
    if (!node)
        return;
    /* pgbench reports the limit in tenths of a millisecond, so a smaller one cannot be proven. */
    if (seconds < 0.0001 || seconds > LONGEST_LIMIT_SECONDS) {
        error_set_at(fields_error(fields), node->at,
                     "latency_limit: %s is out of range" HINT "give a time from 0.1ms to 1d",
                     node->text);
        return;
    }
    workload->latency_limit_ms = 1000 * seconds;
    pgbench_options_add_key(workload->options, node, format_number(1000 * seconds).text);
}

static void read_max_tries(Fields *fields, Workload *workload)
{
    int tries;
    const Node *node = field_count(fields, "max_tries", (Range){0, G_MAXINT}, &tries);
    if (!node)
        return;
    workload->max_tries = tries ?: UNLIMITED_TRIES;
    pgbench_options_add_key(workload->options, node, format_integer(tries).text);
    if (tries == 0 && workload->transactions && !node_get(fields->map, "latency_limit"))
        error_set_at(fields_error(fields), node->at,
                     "with `max_tries: 0` and `transactions`, pgbench could retry for ever" HINT
                     "add a `latency_limit`, or give a `duration`");
}

static void read_options(Fields *fields, Workload *workload)
{
    read_max_tries(fields, workload);
    read_latency_limit(fields, workload);
    const Node *partitions =
        field_count(fields, "partitions", (Range){1, 100000}, &workload->partitions);
    if (partitions)
        pgbench_options_add_key(workload->options, partitions,
                                format_integer(workload->partitions).text);
    pgbench_options_read(fields, workload->options);
}

/* Returns the file's name without its ending, as a word that can be part of a metric's name. */
static char *plain_name(const Script *script)
{
    char *name = g_path_get_basename(script->builtin ?: script->path ?: "");
    char *ending = strrchr(name, '.');
    if (ending && ending > name)
        *ending = '\0';
    for (char *at = name; *at; at++)
        if (!g_ascii_isalnum(*at) && *at != '-' && (unsigned char)*at < 0x80)
            *at = '_';
    return name;
}

static void add_script_metric(Workload *workload, const Script *script, const char *metric)
{
    const MetricKind *whole = metric_kind(metric);
    g_autofree char *name = script_metric_name(script->name, metric);
    g_autofree char *label = g_strdup_printf("%s of %s", whole->label, script->name);
    metric_list_add(workload->metrics, &(MetricKind){name, label, whole->unit, whole->better,
                                                     .comparable = whole->comparable,
                                                     .is_throughput = whole->is_throughput});
}

static void add_metrics_of_mix(Workload *workload)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    FOR_EACH (Script, script, workload->scripts) {
        g_autofree char *name = plain_name(script);
        script->name = g_strdup(name);
        for (int number = 2; strings_contain(taken, script->name); number++) {
            g_free(script->name);
            script->name = g_strdup_printf("%s_%d", name, number);
        }
        g_ptr_array_add(taken, script->name);
        add_script_metric(workload, script, METRIC_TPS);
        add_script_metric(workload, script, METRIC_LATENCY);
        add_script_metric(workload, script, METRIC_FAILED);
    }
}

static void value_rate(Fields *fields, const Node *node, double *rate)
{
    double number;
    if (!value_is_text(fields, node, "rate"))
        return;
    if (parse_number(node->text, &number) && number >= LEAST_RATE && number <= MOST_RATE)
        *rate = number;
    else
        error_set_at(fields_error(fields), node->at,
                     "rate: \"%s\" is not a rate" HINT
                     "write the transactions a second, from 0.001 to 100000000, such as 500 or 0.5",
                     node->text);
}

static void read_keys(Fields *fields, Workload *workload)
{
    g_ptr_array_unref(workload->scripts);
    workload->scripts = scripts_read(fields);
    workload->uses_pgbench_tables = scripts_use_pgbench_tables(workload->scripts);
    g_array_index(workload->clients, int, 0) = 4;
    workload->duration_seconds = 10;
    workload->protocol = protocols[0];

    field_counts(fields, "clients", (Range){1, 100000}, workload->clients);
    field_count(fields, "threads", (Range){1, 10000}, &workload->threads);
    read_length(fields, workload);
    field_word(fields, "protocol", protocols, &workload->protocol);
    const Node *rate = field_any(fields, "rate");
    if (rate)
        value_rate(fields, rate, &workload->rate);
    field_switch(fields, "reconnect", &workload->reconnect);
    read_warmup(fields, workload);
    read_options(fields, workload);
    if (workload->scripts->len > 1)
        add_metrics_of_mix(workload);
    /* A rate limit fixes the throughput, so only latency can tell variants apart. */
    workload->metric = metric_default(workload->rate > 0);
}

/* Stored campaigns were hashed in this order, which mixes the shared keys with pgbench's own. */
static void digest_add_keys(Digest *digest, const Workload *workload)
{
    digest_add_integer(digest, workload->scripts->len);
    FOR_EACH (const Script, script, workload->scripts) {
        digest_add(digest, script->builtin);
        digest_add(digest, script->text);
        digest_add_integer(digest, script->weight);
    }
    digest_add_data_and_clients(digest, workload);
    digest_add(digest, workload->protocol);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        digest_add(digest, workload->hooks[hook]);

    const int numbers[] = {
        workload->threads,      workload->warmup_seconds, workload->duration_seconds,
        workload->transactions, (int)workload->rate,      workload->reconnect,
        (int)workload->cache,   workload->repeats,        workload->shares_data};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        digest_add_integer(digest, numbers[i]);
    if (workload->rate != floor(workload->rate))
        digest_add(digest, format_number(workload->rate).text);
    FOR_EACH (const PgbenchOption, option, workload->options)
        digest_add(digest, option->text);
    if (workload->warmup_checkpoints) {
        digest_add(digest, "checkpoints");
        digest_add_integer(digest, workload->warmup_checkpoints);
        digest_add_integer(digest, workload->duration_checkpoints);
    }
}

static void set_length(GPtrArray *pairs, const char *name, int seconds, int checkpoints)
{
    g_autofree char *text = !checkpoints ? g_strdup_printf("%d s", seconds)
                            : seconds    ? g_strdup_printf("%d s, and on to a checkpoint", seconds)
                                         : g_strdup(format_count(checkpoints, "checkpoint").text);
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
        conditions_set_digest(conditions, "script_sha256", digest);
}

static void describe_load(GPtrArray *conditions, const Workload *workload)
{
    pairs_set(conditions, "protocol", workload->protocol);
    if (workload->transactions)
        pairs_set(conditions, "transactions", format_integer(workload->transactions).text);
    else
        set_length(conditions, "duration", workload->duration_seconds,
                   workload->duration_checkpoints);
    set_length(conditions, "warmup", workload->warmup_seconds, workload->warmup_checkpoints);
    if (workload->threads)
        pairs_set(conditions, "threads", format_integer(workload->threads).text);
    if (workload->rate > 0)
        pairs_set(conditions, "rate", format_number(workload->rate).text);
    if (workload->reconnect)
        pairs_set(conditions, "reconnect", "true");
}

static void describe_options(GPtrArray *conditions, const Workload *workload)
{
    if (workload->max_tries)
        pairs_set(conditions, "max_tries",
                  workload->max_tries == UNLIMITED_TRIES
                      ? "unlimited"
                      : format_integer(workload->max_tries).text);
    g_autofree char *limit =
        g_strconcat(format_number(workload->latency_limit_ms).text, " ms", NULL);
    if (workload->latency_limit_ms > 0)
        pairs_set(conditions, "latency_limit", limit);
    if (workload->partitions)
        pairs_set(conditions, "partitions", format_integer(workload->partitions).text);
    g_autoptr(GPtrArray) own = pgbench_options_of_user(workload->options);
    pairs_set_list(conditions, "options", own);
}

static void describe(const Workload *workload, GPtrArray *conditions)
{
    describe_scripts(conditions, workload->scripts);
    describe_load(conditions, workload);
    describe_options(conditions, workload);
}

const WorkloadKeys pgbench_keys = {
    .key = "script",
    .has_client = true,
    .read = read_keys,
    .may_write = may_write,
    .digest = digest_add_keys,
    .describe = describe,
};
