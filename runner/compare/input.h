/* What `labrun compare` reads under one name: runs, in groups that were measured alike. */
#pragma once

#include "base/metrics.h"
#include "compare/run_conditions.h"
#include "stats/failure_rates.h"

#define MOST_RUNS 10000 /* the limit for one file */

/* What the user asks to judge. */
typedef struct {
    const char *name; /* --metric, or NULL */
    Better better;    /* --better, or BETTER_NEITHER */
} MetricRequest;

/* The metric of a group's values. */
typedef struct {
    MetricKind kind; /* its `better` is never BETTER_NEITHER */
    bool is_assumed; /* the values are bare numbers, and suit any metric of that direction */
} RunMetric;

/* One run. Each field but the value is 0 or NULL if the source does not state it. */
typedef struct {
    double value;  /* the judged figure, which is above zero */
    double failed; /* transactions that failed or were skipped */
    double tried;  /* all transactions, including the failed ones */
    double rate;   /* transactions tried in a second, under a rate limit */
    /* "FILE:LINE: the point in 1.050", if that point could also mark thousands. */
    const char *doubtful_point;
    const char *answer; /* the hash of a query's answer */
    const char *rows;   /* the number of its rows */
} Run;

typedef struct {
    const char *name;      /* the name of the group's input */
    GPtrArray *conditions; /* Pair; see run_conditions.h */
    RunMetric metric;
    GArray *runs; /* Run */

    /* findings_new() fills in the rest. The figures are NAN for a group without runs. */
    char *description; /* the conditions that matter to a reader; may be empty */
    double mean;
    double geometric_mean; /* the mean that an effect compares */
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
    GStringChunk *words;  /* the storage for the strings of the groups' metrics and runs */
} Input;

Input *input_new(const char *name, MetricRequest request);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* Adds the runs of a file ("-" is standard input), a results folder, or FOLDER:VARIANT. */
bool input_read(Input *input, const char *path, GError **error);

/* input_read() chooses one of these three readers. All their failures are ERROR_INPUT. */

/* `runs` are the file's PastedRuns. */
bool input_read_pgbench(Input *input, const char *path, const GPtrArray *runs, GError **error);
bool input_read_table(Input *input, const char *path, const char *text, GError **error);
/* A NULL `variant` reads all variants. */
bool input_read_folder(Input *input, const char *folder, const char *variant, GError **error);

/* The readers fill the input with the functions below. */

/*
 * Looks up a metric. labrun's own metrics know which direction is better; for any other, --better
 * decides, and then `implied`. Fails if nothing decides, or if --better contradicts a known metric.
 */
bool input_metric(Input *input, const char *path, const char *name, Better implied,
                  RunMetric *metric, GError **error);
/* Works like input_metric(), for a metric that a results folder describes. */
bool input_stored_metric(Input *input, const char *path, const MetricKind *stored,
                         RunMetric *metric, GError **error);
/* Returns the group with those conditions and that metric, and adds it if it is new. */
RunGroup *input_group(Input *input, const GPtrArray *conditions, const RunMetric *metric);
void input_add_run(Input *input, const GPtrArray *conditions, const RunMetric *metric, Run run);
bool input_check_run_count(const char *file, unsigned count, GError **error);

/* Notes an attempt at a run, or at a trial of a folder's variant; `variant` may be NULL. */
void input_count_attempt(Input *input, const char *variant, bool failed);
FailureCount input_attempts(const Input *input, const char *variant);

void input_reject(Input *input, const char *file, int line, const char *reason);
void input_warn(Input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);
