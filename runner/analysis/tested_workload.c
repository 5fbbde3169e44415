/* Describes one workload and its conditions in a line. */
#include "analysis/analysis_steps.h"

#include "analysis/tested.h"
#include "base/units.h"

#define MOST_COUNTS 16
#define HASH_SUFFIX "_sha256"

/* The conditions appear in this order. Any other condition follows as its name and its value. */
static const struct {
    const char *condition;
    const char *before;
    const char *after;
} PHRASES[] = {
    {"writes", "a crash after ", ""},
    {"prepare", "prepared by ", ""},
    {"loader", "data loaded by ", ""},
    {"protocol", "", " protocol"},
    {"rate", "limited to ", " tps"},
    {"latency_limit", "latency limit of ", ""},
    {"max_tries", "tries for each transaction: ", ""},
    {"duration", "measured for ", ""},
    {"transactions", "", " transactions for each client"},
    {"warmup", "warm-up of ", ""},
    {"cache", "", " cache"},
    {"repeats", "", " repeats in each trial"},
    {"reset", "fresh data for each ", ""},
    {CONDITION_VARIED, "the levels set ", ""},
};

/* A file or a command is known by its hash, since its text may be private. */
static void add_condition(GPtrArray *parts, const GPtrArray *conditions, const char *name,
                          const char *before, const char *after)
{
    const char *value = pairs_get(conditions, name);
    g_autofree char *hash_name = g_strconcat(name, HASH_SUFFIX, NULL);
    const char *hash = pairs_get(conditions, hash_name);
    if (streq(name, "warmup") && streq(value, "0 s"))
        strings_add(parts, "no warm-up");
    else if (value && hash)
        strings_add(parts, "%s%s%s (%.12s)", before, value, after, hash);
    else if (value)
        strings_add(parts, "%s%s%s", before, value, after);
}

static bool has_own_phrase(const char *condition)
{
    for (size_t index = 0; index < G_N_ELEMENTS(PHRASES); index++)
        if (streq(PHRASES[index].condition, condition))
            return true;
    return g_strv_contains((const char *const[]){CONDITION_KIND, CONDITION_CURVE, "script", "query",
                                                 "server", "command", "threads", "reconnect", NULL},
                           condition) ||
           g_str_has_suffix(condition, HASH_SUFFIX);
}

void tested_add_phrases(GPtrArray *parts, const GPtrArray *conditions)
{
    for (size_t index = 0; index < G_N_ELEMENTS(PHRASES); index++)
        add_condition(parts, conditions, PHRASES[index].condition, PHRASES[index].before,
                      PHRASES[index].after);
    if (pairs_get(conditions, "reconnect"))
        strings_add(parts, "a new connection for each transaction");
    FOR_EACH (const Pair, condition, conditions) {
        g_autofree char *label = g_strconcat(condition->name, " ", NULL);
        if (!has_own_phrase(condition->name))
            add_condition(parts, conditions, condition->name, label, "");
    }
}

static void add_counts(GPtrArray *parts, const GPtrArray *counts, const char *noun)
{
    g_autofree char *list = join_at_most(counts, ", ", MOST_COUNTS);
    if (counts->len > 0)
        strings_add(parts, "%s %s%s", list, noun, streq(list, "1") ? "" : "s");
}

static void add_sizes(GPtrArray *parts, const Results *results, const char *name)
{
    g_autoptr(GPtrArray) scales = list_new(g_free);
    g_autoptr(GPtrArray) clients = list_new(g_free);
    FOR_EACH (const Cell, cell, results->cells) {
        if (streq(cell->workload, name)) {
            strings_add_once(scales, format_integer(cell->scale).text);
            if (cell->clients > 0)
                strings_add_once(clients, format_integer(cell->clients).text);
        }
    }
    g_autofree char *list = join_at_most(scales, ", ", MOST_COUNTS);
    if (scales->len > 0)
        strings_add(parts, "scale %s", list);
    add_counts(parts, clients, "client");
}

/* Returns the workload's conditions, with all the rates of the list that it comes from. */
static GPtrArray *with_all_rates(const Results *results, const WorkloadRecord *record)
{
    GPtrArray *conditions = pairs_copy(record->conditions);
    const char *curve = pairs_get(conditions, CONDITION_CURVE);
    g_autoptr(GPtrArray) rates = list_new(g_free);
    FOR_EACH (const WorkloadRecord, other, results->campaign->workloads)
        if (curve && streq(pairs_get(other->conditions, CONDITION_CURVE), curve))
            strings_add_once(rates, format_number(other->rate).text);
    pairs_set_list(conditions, "rate", rates);
    return conditions;
}

char *tested_workload(const Results *results, const char *name)
{
    const char *builtin = NULL;
    g_autoptr(GPtrArray) threads = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials) {
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
            if (!streq(measurement->workload, name))
                continue;
            builtin = builtin ?: measurement->script;
            if (measurement->threads > 0)
                strings_add_once(threads, format_integer(measurement->threads).text);
        }
    }

    const WorkloadRecord *record = campaign_workload(results->campaign, name);
    g_autoptr(GPtrArray) parts = list_new(g_free);
    if (record) {
        add_condition(parts, record->conditions, "script", "", "");
        add_condition(parts, record->conditions, "query", "", "");
        add_condition(parts, record->conditions, "command", "command ", "");
        add_condition(parts, record->conditions, "server", "the server's ", "");
    } else if (builtin) {
        strings_add(parts, "%s", builtin);
    }
    add_sizes(parts, results, name);
    add_counts(parts, threads, "thread");
    g_autoptr(GPtrArray) conditions = record ? with_all_rates(results, record) : pairs_new();
    tested_add_phrases(parts, conditions);
    g_autofree char *text = strings_join(parts, "; ");
    return g_strconcat(results_curve_name(results, name) ?: name, ": ", text, NULL);
}
