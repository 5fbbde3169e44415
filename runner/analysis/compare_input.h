/* What `labrun compare` reads under one name: runs, in groups that were measured alike. */
#pragma once

#include "base/lab.h"

#define MOST_RUNS 10000 /* in one file */

/* What must be equal for runs to be pooled. NULL or 0 where the source does not say. */
typedef struct {
    const char *variant;  /* in a results folder that gives several */
    const char *workload; /* in a results folder */
    const char *script;   /* in pgbench's output, as are the next two */
    const char *protocol;
    const char *timing; /* how its tps differs from the usual one; "" if it does not */
    int scale;
    int clients;
} Conditions;

bool conditions_equal(const Conditions *a, const Conditions *b);
/* Whether they differ in something that both state. */
bool conditions_conflict(const Conditions *a, const Conditions *b);
/* "select-only, scale 10, 4 clients"; empty if nothing is known. */
char *conditions_describe(const Conditions *conditions);

typedef struct {
    const char *name; /* its input's */
    Conditions conditions;
    GArray *values;    /* double, each above zero */
    double mean;       /* NAN for no values */
    double spread_pct; /* the standard deviation, as a share of the mean */
} RunGroup;

typedef struct {
    char *file;
    int line; /* 0 in a results folder */
    char *reason;
} Rejection;

typedef struct {
    char *name;
    GPtrArray *groups;   /* RunGroup */
    GPtrArray *rejected; /* Rejection */
    GPtrArray *warnings; /* strings */
    GStringChunk *words; /* holds the strings of the groups' conditions */
} Input;

Input *input_new(const char *name);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* The group with those conditions, which is added if it is new. */
RunGroup *input_group(Input *input, const Conditions *conditions);
bool input_check_run_count(const char *file, unsigned count, GError **error);
void input_add_run(Input *input, const Conditions *conditions, double value);
void input_reject(Input *input, const char *file, int line, const char *reason);
void input_warn(Input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);
