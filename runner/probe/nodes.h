/* The memory of a target's NUMA nodes. */
#pragma once

#include "kernel/cmdline_effect.h"
#include "kernel/numa.h"
#include "probe/facts.h"

/* All 0 for a node that does not exist. */
typedef struct {
    int64_t bytes;
    int64_t shared_bytes; /* shared memory in use, but for that in the pools */
    int64_t pool_pages[POOL_COUNT];
    int64_t free_pool_pages[POOL_COUNT];
} NodeMemory;

typedef struct {
    NodeMemory at[MOST_NUMA_NODES];
} Nodes;

Nodes nodes_find(const Facts *facts);
/* A file in the node's folder of sysfs, or NULL. */
const char *node_fact(const Facts *facts, int node, const char *file);
