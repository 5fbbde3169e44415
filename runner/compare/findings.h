/*
 * What `labrun compare` found: each group of runs against the baseline's most similar group. The
 * findings are finished, so the two formats only print them.
 */
#pragma once

#include "analysis/gate.h"
#include "base/json_values.h"
#include "compare/input.h"

/* One group of runs against one of the baseline's. */
typedef struct {
    const RunGroup *subject;
    const RunGroup *baseline;
    const MetricKind *metric;
    GPtrArray *shared;      /* Pair: the conditions in which the groups do not differ */
    char *description;      /* those conditions in words; may be empty */
    GPtrArray *differences; /* strings: the other conditions, as in "threads 16 against 1" */
    char *fault;            /* how the groups differ in failures or in their rate, or NULL */
    FamilyTest test;        /* the estimate and its verdict; a round is one run on each side */
} Contrast;

/* The findings borrow from the inputs. */
typedef struct {
    double margin_pct;
    GPtrArray *groups;    /* RunGroup */
    GPtrArray *rejected;  /* Rejection */
    GPtrArray *contrasts; /* Contrast */
    GPtrArray *warnings;  /* strings */
    int uncompared;       /* the number of groups without a counterpart */

    GateOutcome gate;       /* the decision of --fail-if-slower */
    const Contrast *slower; /* the contrast behind GATE_SLOWER */
    bool sides_are_unlike;  /* some contrast has a fault, or different conditions */
} Findings;

/* The first input is the baseline. Fails with ERROR_INPUT if another cannot be compared with it. */
Findings *findings_new(const GPtrArray *inputs, double margin_pct, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

char *compare_text(const Findings *findings);
json_t *compare_json(const Findings *findings);
