/* Checks that two groups of runs did the same work, so that their figures may be compared. */
#pragma once

#include "compare/input.h"

typedef struct {
    const Input *input;
    const RunGroup *group;
} Side;

/* A side that fails more, or serves less of its load, may look better for that very reason. */
typedef struct {
    char *reason;           /* a clause that says how the sides differ, or NULL */
    bool baseline_did_less; /* also true if it is unknown which side did less */
} Imbalance;

/* Compares the lost runs, the failed transactions, the rates that were held, and the answers. */
Imbalance imbalance_find(Side subject, Side baseline);
