/* A workload of a matrix: what pgbench runs, on how much data, with how many clients. */
#pragma once

#include "base/digest.h"
#include "base/metrics.h"
#include "config/workload_scripts.h"
#include "config/workload_setup.h"

/* A data set's size, where it is not given as a scale. One of the two is 0. */
typedef struct {
    int64_t bytes;
    double percent_of_buffers;
} DataSize;

/* In the order of their words. */
typedef enum {
    CACHE_WARM,      /* by the warm-up alone */
    CACHE_PREWARMED, /* every table and index is read into the buffers first */
    CACHE_COLD,      /* a new server, and none of the data in the kernel's cache */
} CacheState;

const char *cache_state_name(CacheState state);

typedef enum {
    HOOK_BEFORE,
    HOOK_DURING,
    HOOK_AFTER,
    HOOK_COUNT,
} Hook;

const char *hook_name(Hook hook);

typedef struct {
    char *name;
    GPtrArray *scripts;   /* Script; at least one */
    GPtrArray *variables; /* Pair */
    Setup *setup;         /* NULL for pgbench's tables alone */
    GArray *sizes;        /* DataSize; if there are any, the plan works `scales` out from them */
    GArray *scales;
    GArray *clients;
    int threads; /* 0: one for each client, up to the number of CPUs */
    int warmup_seconds;
    int duration_seconds; /* 0 where `transactions` is set */
    int transactions;     /* for each client */
    const char *protocol;
    int rate; /* transactions a second, of all clients together; 0 for no limit */
    bool reconnect;
    CacheState cache;
    int repeats;
    bool shares_data;         /* `reset: trial`: the runs at one scale follow on from each other */
    char *hooks[HOOK_COUNT];  /* shell commands, or NULL */
    const MetricKind *metric; /* the one by which its variants are judged */
} Workload;

#define LARGEST_SCALE 1000000

/* Reads the key `metric`. Returns NULL where the map has none. */
const MetricKind *field_metric(Fields *fields);

/*
 * Reads one entry of `workloads`. `metric` is the matrix's own, or NULL. Any error goes to
 * `parent`, and the result is always set.
 */
Workload *workload_read(Node *node, const MetricKind *metric, Fields *parent);
void workload_free(Workload *workload);

/* A script of the user's is taken to write: nothing proves that it does not. */
bool workload_may_write(const Workload *workload);
/* All that decides what it measures. */
void digest_add_workload(Digest *digest, const Workload *workload);
