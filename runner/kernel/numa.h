/* The key `numa`, which says on which NUMA nodes the server's main shared memory is placed. */
#pragma once

#include "base/units.h"
#include "yaml/fields.h"

#define MOST_NUMA_NODES 64

typedef enum {
    NUMA_DEFAULT,
    NUMA_INTERLEAVE,
    NUMA_BIND,
} NumaPolicy;

typedef struct {
    NumaPolicy policy;
    int node; /* the node of NUMA_BIND */
} Numa;

void field_numa(Fields *fields, Numa *numa);
/* Returns the placement as a matrix spells it: "default", "interleave" or "bind:1". */
ShortText numa_name(Numa numa);
