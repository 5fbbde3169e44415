#include "plan/pooler_checks.h"

#include "base/text.h"
#include "config/pooler_settings.h"
#include "plan/resolve.h"

#define PREPARED_LIMIT "max_prepared_statements"
/* From the first version on pgbouncer can track prepared statements, and from the second it does.
 */
#define TRACKING_VERSION "1.21"
#define TRACKING_BY_DEFAULT_VERSION "1.24"

static const Variant *first_with_pooler(const Plan *plan)
{
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->pooler)
            return variant;
    return NULL;
}

bool plan_has_pooler(const Plan *plan)
{
    return first_with_pooler(plan) != NULL;
}

Position plan_pooler_position(const Plan *plan)
{
    return variant_setting(first_with_pooler(plan), NULL, "pooler")->at;
}

static Position position_of(const Variant *variant, const char *name)
{
    return (variant_setting(variant, "pgbouncer", name) ?: variant_setting(variant, NULL, "pooler"))
        ->at;
}

static bool has_mode(const Variant *variant, const char *mode)
{
    return streq(pairs_get(variant->asked->pooler, POOL_MODE), mode);
}

static int most_clients(const Workload *workload)
{
    int most = 0;
    FOR_EACH_VALUE (const int, count, workload->clients)
        most = MAX(most, *count);
    return most;
}

int variant_server_connections(const Variant *variant, int clients)
{
    const GPtrArray *settings = variant->asked->pooler;
    if (!settings)
        return clients;
    const int64_t pool = pooler_setting_count(settings, POOL_SIZE, 0) +
                         pooler_setting_count(settings, "reserve_pool_size", 0);
    return (int)MIN(clients, pool);
}

/* pgbench sends statements that \; joins as one, so a script with those is left for the run to
 * judge. */
static bool opens_transaction(const Script *script)
{
    if (!script->text)
        return script->builtin && !streq(script->builtin, "select-only");
    return g_regex_match_simple("^(begin|start transaction)\\b[\\w ,]*;", script->text,
                                G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool opens_transactions(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (opens_transaction(script))
            return true;
    return false;
}

static bool prepares_on_shared_connections(const Variant *variant, const Workload *workload)
{
    return streq(workload->protocol, "prepared") && !has_mode(variant, "session");
}

static bool check_pool_size(const Variant *variant, const Workload *workload, GError **error)
{
    const int clients = most_clients(workload);
    const int64_t admitted = pooler_setting_count(variant->asked->pooler, POOL_MOST_CLIENTS, 0);
    /* labrun's own look at the pooler takes a connection too. */
    if (clients >= admitted)
        return fail_at(error, position_of(variant, POOL_MOST_CLIENTS),
                       "the workload %s has %d clients, and the pooler of %s admits too few" HINT
                       "remove " POOL_MOST_CLIENTS ", or set it above %d",
                       workload->name, clients, variant->name, clients);
    const int connections = variant_server_connections(variant, clients);
    if (connections == clients)
        return true;
    if (has_mode(variant, "session") && !workload->reconnect)
        return fail_at(error, position_of(variant, POOL_SIZE),
                       "the workload %s has %d clients, and in session mode the pooler of %s would "
                       "never serve more than %d of them" HINT
                       "set `pgbouncer: {pool_mode: transaction}`, or raise " POOL_SIZE " to %d",
                       workload->name, clients, variant->name, connections, clients);
    /* While one client waits to prepare, its thread cannot end its other clients' transactions. */
    if (streq(workload->protocol, "prepared") && opens_transactions(workload) &&
        workload->threads < clients)
        return fail_at(error, position_of(variant, POOL_SIZE),
                       "pgbench hangs when it prepares the transactions of the workload %s for "
                       "more clients than the pool of %s has connections" HINT
                       "set `protocol: extended` or `threads: %d`, or raise " POOL_SIZE " to %d",
                       workload->name, variant->name, clients, clients);
    return true;
}

static bool check_workload(const Variant *variant, const Workload *workload, GError **error)
{
    if (!workload_has_client(workload))
        return fail_at(error, variant_setting(variant, NULL, "pooler")->at,
                       "%s has a pooler, but the workload %s is a `%s`, which never goes through "
                       "one" HINT "measure that workload in a matrix without `pooler`",
                       variant->name, workload->name, workload_kind_key(workload->kind));
    if (has_mode(variant, "statement") && opens_transactions(workload))
        return fail_at(error, position_of(variant, POOL_MODE),
                       "the workload %s has transactions of several statements, which the pooler "
                       "of %s forbids in statement mode" HINT "set `pool_mode: transaction`",
                       workload->name, variant->name);
    return check_pool_size(variant, workload, error);
}

bool variant_check_pooler(const Variant *variant, GError **error)
{
    if (variant->asked->pooler)
        FOR_EACH (const Workload, workload, variant->workloads)
            if (!check_workload(variant, workload, error))
                return false;
    return true;
}

bool variant_check_pooler_version(const Variant *variant, const char *version, GError **error)
{
    const GPtrArray *settings = variant->asked->pooler;
    if (!settings)
        return true;
    const bool can_track = strverscmp(version, TRACKING_VERSION) >= 0;
    const bool tracks_by_default = strverscmp(version, TRACKING_BY_DEFAULT_VERSION) >= 0;
    if (!can_track && pairs_get(settings, PREPARED_LIMIT))
        return fail_at(error, position_of(variant, PREPARED_LIMIT),
                       "%s has pgbouncer %s, which does not know " PREPARED_LIMIT HINT
                       "remove it, or use pgbouncer " TRACKING_VERSION " or later",
                       variant->name, version);
    if (pooler_setting_count(settings, PREPARED_LIMIT, tracks_by_default) > 0)
        return true;
    FOR_EACH (const Workload, workload, variant->workloads)
        if (prepares_on_shared_connections(variant, workload))
            return fail_at(error, position_of(variant, POOL_MODE),
                           "the workload %s prepares statements, which pgbouncer %s of %s loses "
                           "in %s mode" HINT "set `protocol: extended` or `pool_mode: session`, "
                           "or %s",
                           workload->name, version, variant->name, pairs_get(settings, POOL_MODE),
                           can_track ? "set `pgbouncer: {" PREPARED_LIMIT ": 200}`"
                                     : "use pgbouncer " TRACKING_VERSION " or later");
    return true;
}

bool variant_check_packaged_pooler(const Variant *variant, const Recipe *recipe, GError **error)
{
    const char *version = streq(recipe->suite, "bookworm") ? "1.18"
                          : streq(recipe->suite, "trixie") ? "1.24"
                                                           : NULL;
    const bool may_be_another = recipe->base || recipe->script || recipe->sources->len > 0 ||
                                recipe_has_package(recipe, POOLER_PACKAGE);
    return !version || may_be_another || variant_check_pooler_version(variant, version, error);
}

/* A level that --only has left out may well be the one with the pooler. */
static bool names_pooler(const Matrix *matrix)
{
    FOR_EACH (const Node, factor, matrix->factors->children)
        FOR_EACH (const Node, level, factor->children)
            if (node_get(level, "pooler"))
                return true;
    return node_get(matrix->top, "pooler") != NULL;
}

bool plan_check_pooler_is_used(const Plan *plan, GError **error)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        const Node *settings = variant_setting(variant, NULL, "pgbouncer");
        if (settings && !names_pooler(plan->matrix))
            return fail_at(error, settings->at,
                           "the matrix has settings of pgbouncer, but no variant runs it" HINT
                           "add `pooler: pgbouncer`");
    }
    return true;
}
