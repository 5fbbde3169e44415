/* What `labrun compare` reads under one name: runs, in groups that were measured alike. */
#pragma once

#include "base/metrics.h"
#include "compare/run_conditions.h"
#include "stats/failure_rates.h"

#define MOST_RUNS 10000 /* in one file */

/* What the user asks to judge. */
typedef struct {
    const char *name; /* --metric, or NULL */
    Better better;    /* --better, or BETTER_NEITHER */
} MetricRequest;

/* What the values of a group are. */
typedef struct {
    MetricKind kind; /* better is never BETTER_NEITHER */
    bool is_assumed; /* for bare numbers, which suit any metric that is better the same way */
} RunMetric;

/* All but the value are 0 or NULL where the source does not say. */
typedef struct {
    double value;  /* above zero */
    double failed; /* transactions that failed or were skipped */
    double tried;  /* all transactions, those included */
    double rate;   /* transactions tried in a second, under a rate limit */
    /* "FILE:LINE: the point in 1.050", if that point could also mark thousands. */
    const char *doubtful_point;
} Run;

typedef struct {
    const char *name;      /* its input's */
    GPtrArray *conditions; /* see compare_conditions.h */
    RunMetric metric;
    GArray *runs; /* Run */

    /* These are filled in by findings_new(). The figures are NAN for no runs. */
    char *description; /* the conditions that matter to a reader; may be empty */
    double mean;
    double geometric_mean; /* which an effect compares */
    double spread_pct;     /* the standard deviation, as a share of the mean */
} RunGroup;

typedef struct {
    char *file;
    int line; /* 0 in a results folder */
    char *reason;
} Rejection;

typedef struct {
    char *name;
    MetricRequest request;
    GPtrArray *groups;    /* RunGroup */
    GPtrArray *rejected;  /* Rejection */
    GPtrArray *warnings;  /* strings */
    GHashTable *attempts; /* see input_attempts() */
    GStringChunk *words;  /* holds the strings of the groups' metrics and runs */
} Input;

Input *input_new(const char *name, MetricRequest request);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/*
 * The metric of that name. Which way is better is known for labrun's own metrics; for others it is
 * what the user says, or else `implied`. Fails if none of them says, or the user is wrong.
 */
bool input_metric(Input *input, const char *path, const char *name, Better implied,
                  RunMetric *metric, GError **error);
/* The group with those conditions and that metric, which is added if it is new. */
RunGroup *input_group(Input *input, const GPtrArray *conditions, const RunMetric *metric);
void input_add_run(Input *input, const GPtrArray *conditions, const RunMetric *metric, Run run);
bool input_check_run_count(const char *file, unsigned count, GError **error);

/* Notes an attempt at a run, or at a trial of a folder's variant; `variant` may be NULL. */
void input_count_attempt(Input *input, const char *variant, bool failed);
FailureCount input_attempts(const Input *input, const char *variant);

void input_reject(Input *input, const char *file, int line, const char *reason);
void input_warn(Input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);
