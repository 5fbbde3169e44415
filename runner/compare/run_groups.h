/* What `labrun compare` found: each group of runs against the baseline's group that is like it. */
#pragma once

#include "compare/input.h"
#include "stats/verdict.h"

typedef struct {
    const RunGroup *subject;
    const RunGroup *baseline;
    const MetricKind *metric;
    GPtrArray *shared;      /* the conditions that they do not differ in */
    char *description;      /* of those; may be empty */
    GPtrArray *differences; /* strings: the other conditions, as "threads 16 against 1" */
    char *fault;            /* how they differ in failures or in the rate that they held; or NULL */
    AllowedVerdicts allowed;
    Estimate estimate;
    double p_adjusted;
    Verdict verdict;         /* "faster" is better in the metric */
    bool is_withheld;        /* inconclusive for that fault, whatever the estimate */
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

/* The first input is the baseline. ERROR_INPUT if another has no runs that compare with its. */
Findings *findings_new(const GPtrArray *inputs, double margin_pct, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Whether it is slower, and unlike conditions cannot explain that. */
bool contrast_shows_slowdown(const Contrast *contrast);
bool contrast_rules_out_slowdown(const Contrast *contrast, double margin_pct);
