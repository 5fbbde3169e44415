/* What --fail-if-slower decides. "Slower" is worse in the judged metric. */
#pragma once

#include "analysis/results.h"

typedef enum {
    GATE_PASSED,
    GATE_SLOWER,
    GATE_NOT_RULED_OUT,
} GateOutcome;

typedef struct {
    GateOutcome outcome;
    const Comparison *culprit; /* NULL if it passed, or if nothing was compared */
} Gate;

/* Judges the comparisons with the baseline and its levels; not, say, 1g against 2m. */
Gate results_gate(const Results *results);
