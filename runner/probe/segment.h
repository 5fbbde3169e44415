/* Finds the server's main shared memory segment in the facts, and proves its kind and pages. */
#pragma once

#include "plan/variant.h"
#include "probe/facts.h"
#include "probe/proof.h"

#define CHECK_SEGMENT_ON_THP "segment on THP"

typedef struct {
    int64_t bytes;    /* the size; 0 if the server has no shared mapping */
    const char *kind; /* "mmap" or "sysv"; NULL for any other mapping */
    uint64_t address;
    int64_t page_kb;
    double thp_share; /* the share on THP of the part in use, from 0 to 1 */
    bool locked;
} Segment;

/* Finds the largest shared mapping, since even under mmap there is a tiny System V one. */
Segment segment_find(const Facts *facts);
/* Finds the segment, with a `thp_share` that ignores shared memory in use before any server. */
Segment segment_find_beside(const Facts *facts, int64_t idle_shared_bytes);
void prove_segment(const Segment *segment, const Expected *expected, GPtrArray *proof);
