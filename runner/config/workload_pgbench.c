/* The keys of a workload that pgbench runs. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "config/workload_kind.h"

#define LONGEST_RUN_SECONDS (30 * 86400)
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

static void read_length(Fields *fields, Workload *workload)
{
    const Node *duration = field_seconds(fields, "duration", 1, &workload->duration_seconds);
    const Node *count =
        field_count(fields, "transactions", (Range){1, G_MAXINT}, &workload->transactions);
    refuse_both(fields, duration, count);
    if (count)
        workload->duration_seconds = 0;
}

static void read_warmup(Fields *fields, Workload *workload)
{
    workload->warmup_seconds = workload->cache == CACHE_COLD ? 0 : 2;
    const Node *warmup = field_seconds(fields, "warmup", 0, &workload->warmup_seconds);
    if (warmup && workload->cache == CACHE_COLD && workload->warmup_seconds > 0)
        error_set_at(fields_error(fields), warmup->at,
                     "a warmup would undo `cache: cold`" HINT "remove it, or make it 0s");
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
    /* A rate limit fixes the throughput, so only latency can tell variants apart. */
    workload->metric = metric_default(workload->rate > 0);
}

/* A user's own script is taken to write, since nothing proves that it does not. */
static bool may_write(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (!streq(script->builtin, "select-only"))
            return true;
    return false;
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
        conditions_set_digest(conditions, "script_sha256", digest);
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
    if (workload->rate > 0)
        pairs_set(conditions, "rate", format_number(workload->rate).text);
    if (workload->reconnect)
        pairs_set(conditions, "reconnect", "true");
}

static void describe(const Workload *workload, GPtrArray *conditions)
{
    describe_scripts(conditions, workload->scripts);
    describe_load(conditions, workload);
}

const WorkloadKeys pgbench_keys = {
    .key = "script",
    .read = read_keys,
    .may_write = may_write,
    .digest = digest_add_keys,
    .describe = describe,
};
