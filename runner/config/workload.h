/* A workload of a matrix: what load runs, on how much data, and with how many clients. */
#pragma once

#include "base/digest.h"
#include "base/metrics.h"
#include "config/pgbench_options.h"
#include "config/workload_scripts.h"
#include "config/workload_setup.h"

/*
 * Each kind of workload, with the NAME of its NAME_keys (config/workload_kind.h) and of its
 * NAME_driver (workload/driver.h).
 */
#define WORKLOAD_KINDS(KIND)                                                                       \
    KIND(WORKLOAD_PGBENCH, pgbench)                                                                \
    KIND(WORKLOAD_QUERY, query) KIND(WORKLOAD_SERVER, server) KIND(WORKLOAD_COMMAND, command)

#define WORKLOAD_KIND_VALUE(kind, name) kind,
typedef enum {
    WORKLOAD_KINDS(WORKLOAD_KIND_VALUE) WORKLOAD_KIND_COUNT,
} WorkloadKind;

#define DEFAULT_WORKLOAD_KIND WORKLOAD_PGBENCH

/* Returns the key that makes a workload one of this kind, such as `script`. */
const char *workload_kind_key(WorkloadKind kind);
/* Tells whether the kind times one operation, and so has no clients and no duration. */
static inline bool workload_kind_is_timed(WorkloadKind kind)
{
    return kind == WORKLOAD_QUERY || kind == WORKLOAD_SERVER;
}

/* A data set's size, where it is not given as a scale. One of the two fields is 0. */
typedef struct {
    int64_t bytes;
    double percent_of_buffers;
} DataSize;

/* The state of the caches before a measurement, in the order of the words for the key `cache`. */
typedef enum {
    CACHE_WARM,      /* only the warm-up fills the caches */
    CACHE_PREWARMED, /* every table and index is read into the buffers first */
    CACHE_COLD,      /* a new server, and none of the data in the kernel's cache */
} CacheState;

const char *cache_state_name(CacheState state);

/* A hook is a shell command of the user's that runs around each measurement. */
typedef enum {
    HOOK_BEFORE,
    HOOK_DURING,
    HOOK_AFTER,
    HOOK_COUNT,
} Hook;

const char *hook_name(Hook hook);

typedef struct Query Query; /* config/workload_query.h */

typedef struct Workload {
    char *name;
    WorkloadKind kind;
    const Node *source;   /* its keys, with those of the levels, for the positions in messages */
    const char *curve;    /* the name of the workload whose list of rates made this one, or NULL */
    GPtrArray *variables; /* Pair: the variables of the SQL and the setup */
    Setup *setup;         /* the user's own data; NULL for pgbench's tables alone */
    bool uses_pgbench_tables; /* whether the load names those tables, which a setup then gets */
    GArray *sizes; /* DataSize: the sizes, if any, from which the plan derives `scales` */
    GArray *scales;
    GArray *clients; /* a single 1 for a kind that has no such key */
    CacheState cache;
    int repeats;
    bool shares_data;         /* `reset: trial`: the runs at one scale follow on from each other */
    char *hooks[HOOK_COUNT];  /* shell commands, or NULL */
    GPtrArray *metrics;       /* MetricKind: those that the workload adds to the built-in ones */
    const MetricKind *metric; /* the metric by which the variants are judged */

    Query *query;            /* the keys of a `query`, or NULL */
    struct Workload *writes; /* under `server: recovery`, the load before the crash; else NULL */

    struct CommandWorkload *command; /* the keys of a `command`, or NULL */

    /* The keys of pgbench. Other kinds leave those that they lack empty, 0 or NULL. */
    GPtrArray *scripts; /* Script; a query has its SQL here, for the checks of what that sets */
    int threads;        /* pgbench's threads; 0 for one per client, up to the number of CPUs */
    int warmup_seconds;
    /* The checkpoints that the warm-up awaits as well; at least 1 for a duration in checkpoints. */
    int warmup_checkpoints;
    /* A measurement's length is given by one of the next three fields, and the others are 0. */
    int duration_seconds;
    int duration_checkpoints;
    int transactions; /* the count that each client runs */
    const char *protocol;
    double rate; /* transactions a second, of all clients together; 0 for no limit */
    bool reconnect;
    int max_tries; /* UNLIMITED_TRIES, or 0 where the key is not set */
    double latency_limit_ms;
    int partitions;
    GPtrArray *options; /* PgbenchOption: those for the last three keys, and the user's own */
} Workload;

/* This condition holds the key of any kind but the default one. */
#define CONDITION_KIND "kind"

#define LARGEST_SCALE 1000000
#define UNLIMITED_TRIES (-1)

/* Returns the workload's own or built-in metric that `name` gives, or NULL after an error. */
const MetricKind *value_metric(Fields *fields, const Node *name, const Workload *workload);

/*
 * Reads one entry of `workloads`. `metric` is the matrix's own key, or NULL. Any error goes to
 * `parent`, and the result is always set.
 */
Workload *workload_read(Node *node, const Node *metric, Fields *parent);
void workload_free(Workload *workload);

/* Returns the Setups of the keys that give a psql script. The list owns none of them. */
GPtrArray *workload_setups(const Workload *workload);
/* Tells whether a program makes the load, and so can use a pooler or another machine. */
bool workload_has_client(const Workload *workload);
/* A workload is taken to write, unless something proves that it does not. */
bool workload_may_write(const Workload *workload);
/* Hashes everything that decides what the workload measures. */
void digest_add_workload(Digest *digest, const Workload *workload);
/*
 * Adds the Pairs by which reports and dry runs describe the workload. They are named after the
 * matrix's keys, and leave out a key that is not in use. `hooks` names the hooks that run. The
 * user's files and commands are never quoted: a Pair such as `script_sha256` identifies them.
 */
void workload_add_conditions(const Workload *workload, GPtrArray *conditions);
/* Returns the kind of the workload that has these conditions. */
WorkloadKind workload_kind_of(const GPtrArray *conditions);
