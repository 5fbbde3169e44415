#include "config/question.h"

#include "base/text.h"
#include "base/units.h"
#include "config/settings.h"
#include "config/vary.h"
#include "config/workload_scripts.h"
#include "yaml/yaml_file.h"

#define LONGEST_NAME 64
/* The default workload has about this much data. */
#define DEFAULT_DATA_BYTES (150 * MIB)
/* At PostgreSQL's checkpoint_timeout, the fewest rounds that give a verdict take two hours. */
#define CHECKPOINTS_BUDGET "6h"

/* Only a workload that writes feels these settings. */
#define FOR_WRITES                                                                                 \
    "^(wal_|(min|max)_wal_size|checkpoint|commit_|bgwriter_|autovacuum|vacuum_|synchronous_"       \
    "commit|"                                                                                      \
    "fsync|full_page_writes|backend_flush_after|track_commit_timestamp|track_wal_io_timing)"
/* These settings show only over a whole cycle from one checkpoint to the next. */
#define FOR_CHECKPOINTS "^((min|max)_wal_size|checkpoint)"
/* pgbench's own scripts look up single rows, so they plan, sort and scan next to nothing. */
#define FOR_LARGE_QUERIES                                                                          \
    "^(work_mem|hash_mem_|maintenance_|temp_|jit|geqo|enable_|effective_|max_parallel_|"           \
    "min_parallel_|parallel_|default_statistics_target|.*_cost$|.*_collapse_limit)"

static GPtrArray *factors_matching(const Node *factors, const char *pattern)
{
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH (const Node, factor, factors->children)
        if (g_regex_match_simple(pattern, factor->key, 0, 0))
            g_ptr_array_add(names, factor->key);
    return names;
}

/*
 * Buffers that all hold the whole data cannot differ. Returns a `size` that outgrows the smallest
 * of them by half, or NULL if the default data does outgrow it.
 */
static char *size_for_buffers(const Node *factor)
{
    int64_t smallest = G_MAXINT64;
    FOR_EACH (const Node, level, factor->children) {
        const Node *value = node_get(node_get(level, "postgres"), "shared_buffers");
        int64_t bytes;
        /* A share of the memory, or a level with no value, is only known on the target. */
        if (!value || !parse_postgres_size(value->text, 8 * KIB, &bytes))
            return g_strdup("150%");
        smallest = MIN(smallest, bytes);
    }
    return smallest < DEFAULT_DATA_BYTES
               ? NULL
               : g_strconcat(format_integer(smallest / MIB * 3 / 2).text, "MB", NULL);
}

/* Tells whether --set or --vary gives a workload one of these keys, which a | separates. */
static bool gives_key(const Overrides *overrides, const char *keys)
{
    g_autofree char *pattern =
        g_strdup_printf("^workloads\\.[^.=]+(\\.|={(.*,)?)\\s*(%s)\\s*[=:]", keys);
    const char *const *const lists[] = {overrides->sets, overrides->varies};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *argument = lists[i]; argument && *argument; argument++)
            if (g_regex_match_simple(pattern, *argument, G_REGEX_RAW, 0))
                return true;
    return false;
}

static Node *workload_for(const Node *factors, const Overrides *overrides)
{
    const Position at = factors->at;
    Node *workload = node_new(NODE_MAP, at);
    const Node *buffers = node_get(factors, "shared_buffers");
    /* A query meets a new server, whose buffers are empty whatever their size. */
    if (buffers && (overrides->query || gives_key(overrides, "query")))
        node_set(workload, "cache", node_new_text("prewarmed", at));
    if (overrides->scripts || overrides->query || gives_key(overrides, "query|server|command"))
        return workload;
    g_autoptr(GPtrArray) for_writes = factors_matching(factors, FOR_WRITES);
    if (for_writes->len > 0)
        node_set(workload, "script", node_new_text("tpcb-like", at));
    g_autoptr(GPtrArray) for_checkpoints = factors_matching(factors, FOR_CHECKPOINTS);
    if (for_checkpoints->len > 0)
        node_set(workload, "duration", yaml_parse("{checkpoints: 1}", at, NULL));

    g_autofree char *size = buffers ? size_for_buffers(buffers) : NULL;
    if (size) {
        node_set(workload, "size", node_new_text(size, at));
        node_set(workload, "cache", node_new_text("prewarmed", at));
    }
    return workload;
}

/* Returns the first NAME of `workloads.NAME` among an option's arguments, or NULL. */
static char *named_workload(const char *const *arguments)
{
    for (; arguments && *arguments; arguments++) {
        if (!g_str_has_prefix(*arguments, "workloads."))
            continue;
        const char *name = *arguments + strlen("workloads.");
        return g_utf8_make_valid(name, (gssize)strcspn(name, ".="));
    }
    return NULL;
}

/* The user has seen no name for the workload, so an option may call it by any. */
static char *workload_name(const Node *workload, const Overrides *overrides)
{
    char *named = named_workload(overrides->sets) ?: named_workload(overrides->varies);
    if (named)
        return named;
    return g_strdup(overrides->query               ? "query"
                    : overrides->scripts           ? "script"
                    : node_get(workload, "script") ? "write"
                                                   : "read");
}

static void set_workload(Node *matrix, const char *name, Node *workload)
{
    Node *workloads = node_new(NODE_MAP, matrix->at);
    node_set(workloads, name, workload);
    node_set(matrix, "workloads", workloads);
}

Node *question_document(const Overrides *overrides, GError **error)
{
    g_autoptr(Node) factors = vary_factors(overrides->varies, error);
    if (!factors)
        return NULL;
    const Position at = factors->at;
    Node *matrix = yaml_parse("{description: ~, rounds: auto, quick: {rounds: 2}}", at, NULL);
    g_autoptr(GPtrArray) names = node_keys(factors);
    g_autofree char *list = strings_join(names, " and ");
    g_autofree char *description =
        g_strdup_printf("Which %s %s best?", list, names->len > 1 ? "are" : "is");
    node_set(matrix, "description", node_new_text(description, at));

    Node *workload = workload_for(factors, overrides);
    g_autofree char *name = workload_name(workload, overrides);
    set_workload(matrix, name, workload);
    const char *quick =
        gives_key(overrides, "query|server") ? "{scale: 1}" : "{scale: 1, duration: 2s}";
    set_workload(node_get(matrix, "quick"), name, yaml_parse(quick, at, NULL));
    if (node_get(workload, "duration") && !overrides->duration &&
        !gives_key(overrides, "duration|transactions"))
        node_set(matrix, "budget", node_new_text(CHECKPOINTS_BUDGET, at));
    return matrix;
}

char *question_name(const Node *factors)
{
    g_autoptr(GPtrArray) names = node_keys(factors);
    g_autofree char *list = strings_join(names, "-");
    return g_strcanon(g_strdup_printf("vary-%.*s", LONGEST_NAME, list),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
}

void question_add_warning(const Matrix *matrix, GPtrArray *warnings)
{
    const Workload *workload = matrix->workloads->pdata[0];
    g_autoptr(GPtrArray) names = factors_matching(matrix->factors, FOR_LARGE_QUERIES);
    g_autofree char *list = strings_join(names, " and ");
    if (workload->kind != DEFAULT_WORKLOAD_KIND || !scripts_only_builtin(workload->scripts))
        return;
    if (workload->setup)
        strings_add(warnings,
                    "%s uses only pgbench's own tables, and no others that the setup makes. To "
                    "measure those, add --query or --script.",
                    scripts_only_builtin(workload->scripts));
    if (names->len > 0)
        strings_add(warnings,
                    "pgbench's own scripts touch single rows, so they say little about %s. Give a "
                    "query of your own with --query or --script.",
                    list);
}
