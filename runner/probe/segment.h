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
    bool is_in_pool;     /* its size cannot tell, since pages of 64 kB may be base or huge ones */
    double mapped_share; /* the share that the postmaster has mapped, from 0 to 1 */
    double thp_share;    /* the share on THP of the part in use, from 0 to 1 */
    double thp_pages;    /* the number of transparent huge pages; NAN if it cannot be known */
    bool may_get_thp;    /* false if the kernel has no THP, or was told to give the segment none */
    bool locked;
} Segment;

/* Finds the largest shared mapping, since even under mmap there is a tiny System V one. */
Segment segment_find(const Facts *facts);
/* Tells whether the postmaster has mapped so much that its own figures describe all the segment. */
bool segment_is_mapped(const Segment *segment);
void prove_segment(const Segment *segment, const Expected *expected, GPtrArray *proof);
