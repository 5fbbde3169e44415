/* Where the server runs, and where its segment and its data lie. */
#pragma once

#include "probe/nodes.h"
#include "probe/segment.h"

/* Before any server starts: the node of bind:N exists, and can hold the whole segment. */
bool prove_bound_node(const Facts *facts, const Expected *expected, GPtrArray *proof,
                      GError **error);
/* The segment has the policy that was asked for, if one was. */
void prove_placement(const Facts *facts, Numa numa, GPtrArray *proof);
/* `cpus` is a list, or NULL for nothing to prove. */
void prove_server_cpus(const Facts *facts, const char *cpus, GPtrArray *proof);

typedef struct {
    int node;
    double share_pct; /* of the part of the segment that is in use */
} NodeShare;

/*
 * Adds a NodeShare for each node with memory; none where other programs' shared memory has grown
 * or shrunk too much to tell. `idle` is from before any server started.
 */
void placement_find(const Facts *facts, const Nodes *idle, GPtrArray *shares);
