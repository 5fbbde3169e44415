/* The keys of a workload that times the server's start, after a clean stop or after a crash. */
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "config/workload_kind.h"

#define USUAL_TRANSACTIONS 10000

/* With one client and a fixed seed, the same writes give the same WAL. */
static Workload *read_writes(Fields *parent, Node *map, const Workload *workload)
{
    Fields fields = fields_open(map, "writes");
    const bool has_script = field_any(&fields, "script") != NULL;
    field_any(&fields, "transactions");
    if (!fields_close_all(&fields, parent->mistakes))
        return NULL;

    Workload *writes = workload_read(map, NULL, parent);
    if (!has_script)
        ((Script *)writes->scripts->pdata[0])->builtin = "tpcb-like";
    writes->transactions = writes->transactions ?: USUAL_TRANSACTIONS;
    writes->duration_seconds = 0;
    g_array_index(writes->clients, int, 0) = 1;
    FOR_EACH (const Pair, variable, workload->variables)
        pairs_set(writes->variables, variable->name, variable->value);
    if (!workload_may_write(writes))
        error_set_at(fields_error(parent), map->at,
                     "writes: select-only leaves no WAL to replay" HINT
                     "use tpcb-like, simple-update or a script of your own");
    return writes;
}

static Node *no_keys(void)
{
    static Node *map;
    if (!map) {
        map = node_new(NODE_MAP, (Position){"writes", 0});
        map->key = g_strdup("writes");
    }
    return map;
}

static void read_keys(Fields *fields, Workload *workload)
{
    const char *operation = NULL;
    const Node *server = field_word(fields, "server", ARGV("start", "recovery"), &operation);
    const bool recovers = streq(operation, "recovery");
    Node *writes = field_map(fields, "writes");
    if (recovers)
        workload->writes = read_writes(fields, writes ?: no_keys(), workload);
    else if (writes && server)
        error_set_at(fields_error(fields), writes->at,
                     "`server: start` follows a clean stop, and replays no writes" HINT
                     "remove `writes`, or use `server: recovery`");
    if (recovers && workload->shares_data)
        error_set_at(fields_error(fields), node_get(fields->map, "reset")->at,
                     "each recovery needs a fresh copy of the crashed cluster" HINT
                     "remove `reset`");
    workload->uses_pgbench_tables = workload->writes && workload->writes->uses_pgbench_tables;
    workload->metric = metric_kind(METRIC_TIME);
}

static void clear(Workload *workload)
{
    g_clear_pointer(&workload->writes, workload_free);
}

static bool may_write(const Workload *workload)
{
    return workload->writes != NULL;
}

static void digest_add_keys(Digest *digest, const Workload *workload)
{
    digest_add_shared_keys(digest, workload);
    if (workload->writes)
        digest_add_workload(digest, workload->writes);
}

static void describe(const Workload *workload, GPtrArray *conditions)
{
    pairs_set(conditions, "server", workload->writes ? "recovery" : "start");
    if (!workload->writes)
        return;
    g_autoptr(GPtrArray) own = pairs_new();
    workload_add_conditions(workload->writes, own);
    g_autofree char *writes = g_strdup_printf(
        "%s of %s", format_count(workload->writes->transactions, "transaction").text,
        pairs_get(own, "script"));
    pairs_set(conditions, "writes", writes);
    if (pairs_get(own, "script_sha256"))
        pairs_set(conditions, "writes_sha256", pairs_get(own, "script_sha256"));
}

const WorkloadKeys server_keys = {
    .key = "server",
    .read = read_keys,
    .clear = clear,
    .may_write = may_write,
    .digest = digest_add_keys,
    .describe = describe,
};
