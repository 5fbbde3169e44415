/* The key `numa`: on which nodes the server's main segment is to lie. */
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
    int node; /* for NUMA_BIND */
} Numa;

void field_numa(Fields *fields, Numa *numa);
/* "default", "interleave" or "bind:1" */
ShortText numa_name(Numa numa);
