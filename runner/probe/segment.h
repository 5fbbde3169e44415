/* The server's main shared memory segment, as the kernel shows it. */
#pragma once

#include "plan/variant.h"
#include "probe/facts.h"
#include "probe/proof.h"

#define CHECK_SEGMENT_ON_THP "segment on THP"

typedef struct {
    int64_t bytes;    /* 0 where the server has no shared mapping */
    const char *kind; /* "mmap" or "sysv"; NULL for any other mapping */
    uint64_t address;
    int64_t page_kb;
    double thp_share; /* of the part in use, from 0 to 1 */
    bool locked;
} Segment;

/* The largest shared mapping: with mmap there is a tiny System V one too, which proves nothing. */
Segment segment_find(const Facts *facts);
/* The same, with a `thp_share` that leaves out the shared memory in use before any server. */
Segment segment_find_beside(const Facts *facts, int64_t idle_shared_bytes);
void prove_segment(const Segment *segment, const Expected *expected, GPtrArray *proof);
