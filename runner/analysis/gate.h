/* The decision of --fail-if-slower, where "slower" means worse in the judged metric. */
#pragma once

#include "analysis/results.h"

typedef enum {
    GATE_PASSED,
    GATE_SLOWER,
    GATE_NOT_RULED_OUT,
} GateOutcome;

typedef struct {
    GateOutcome outcome;
    const Comparison *deciding_comparison; /* the comparison that fails the gate, or NULL */
} Gate;

/* Only the comparisons with the baseline and its levels count, not those of two other levels. */
Gate results_gate(const Results *results);
