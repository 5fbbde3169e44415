/* What `labrun compare` found: each group of runs against the baseline's group that is like it. */
#pragma once

#include "analysis/compare_input.h"
#include "stats/stats.h"

typedef struct {
    const RunGroup *subject;
    const RunGroup *baseline;
    Conditions shared; /* none, if the two conflict */
    Estimate estimate;
    double p_adjusted;
    Verdict verdict;
    bool lost_to_correction; /* inconclusive, though its own interval excludes zero */
    int runs_needed;         /* on each side; 0 for none */
} Contrast;

/* It borrows from the inputs. */
typedef struct {
    double margin_pct;
    GPtrArray *groups;    /* RunGroup */
    GPtrArray *rejected;  /* Rejection */
    GPtrArray *contrasts; /* Contrast */
    GPtrArray *warnings;  /* strings */
    int uncompared;       /* groups without a counterpart */
} Findings;

/* The first input is the baseline. ERROR_INPUT if another has no runs that are like any of its. */
Findings *findings_new(const GPtrArray *inputs, double margin_pct, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)
