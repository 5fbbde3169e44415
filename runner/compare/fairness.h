/* Whether two groups of runs did the same work, so that their figures may be compared. */
#pragma once

#include "compare/input.h"

typedef struct {
    const Input *input;
    const RunGroup *group;
} Side;

/* A side that fails more, or serves less of its load, may look better for that very reason. */
typedef struct {
    char *reason;           /* a clause that says how they differ; NULL if they do not */
    bool baseline_did_less; /* in some way; or it is unknown which did */
} Imbalance;

/* Of lost runs, failed transactions, and the rate that each side held under a limit. */
Imbalance imbalance_find(Side subject, Side baseline);
