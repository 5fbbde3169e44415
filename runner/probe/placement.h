/* Finds and proves the CPUs on which the server runs, and the NUMA nodes that hold its segment. */
#pragma once

#include "kernel/cmdline_effect.h"
#include "kernel/numa.h"
#include "probe/segment.h"

/* The memory of one NUMA node. All its fields are 0 for a node that does not exist. */
typedef struct {
    int64_t bytes;
    int64_t shared_bytes; /* the shared memory in use outside the pools of huge pages */
    int64_t pool_pages[POOL_COUNT];
    int64_t free_pool_pages[POOL_COUNT];
} NodeMemory;

typedef struct {
    NodeMemory at[MOST_NUMA_NODES];
} Nodes;

Nodes nodes_find(const Facts *facts);
/* Returns the contents of a file in the node's folder of sysfs, or NULL. */
const char *node_fact(const Facts *facts, int node, const char *file);

/* Proves, before any server starts, that the node of bind:N exists and can hold the segment. */
bool prove_bound_node(const Facts *facts, const Expected *expected, GPtrArray *proof,
                      GError **error);
/* Proves that the segment has the NUMA policy that was asked for, if one was. */
void prove_placement(const Facts *facts, Numa numa, GPtrArray *proof);
/* Proves that the server may use exactly the list `cpus`. With NULL, it adds no check. */
void prove_server_cpus(const Facts *facts, const char *cpus, GPtrArray *proof);

typedef struct {
    int node;
    double share_pct; /* the node's share of the part of the segment that is in use */
} NodeShare;

/*
 * Adds a NodeShare for each node with memory. Adds none if other programs' shared memory has grown
 * or shrunk too much to tell. `idle` is the nodes' state before any server started. Pass NULL
 * where other servers share the kernel: only a segment that the postmaster has mapped has shares
 * then.
 */
void placement_find(const Facts *facts, const Nodes *idle, GPtrArray *shares);
