/*
 * The workloads of a matrix, as each variant runs them. This header is private to config/.
 *
 * A level may change the keys of a workload. Each combination of such levels makes a version of
 * that workload, which is read from the merged keys like any other. A version with a list of rates
 * runs as one workload for each rate, named like "read@1000".
 */
#pragma once

#include "config/matrix.h"

typedef struct {
    Workload *workload; /* as it was read, which for a list of rates is with the first of them */
    GArray *rates;      /* double: the list of rates; empty for a single rate or none */
    GPtrArray *runs;    /* the workload itself, or else a shallow copy of it for each rate */
    bool is_sound;
} WorkloadVersion;

/* Checks a level's key `workloads`, as far as that is possible without the other levels. */
void level_check_workloads(Fields *level, const Node *document);
/* Refuses two versions that have no cell or no metric in common. `declared` is the workload. */
bool versions_check_comparable(const Node *declared, const WorkloadVersion *first,
                               const WorkloadVersion *version, GError **error);

/*
 * Fills the matrix's `versions` and `workloads`, once its factors and exclusions have been read.
 * `metric` is the matrix's own key of that name, or NULL.
 */
void workload_versions_read(Matrix *matrix, const Node *metric, Fields *fields);
void workload_versions_free(WorkloadVersions *versions);
/* Returns the Workloads of all versions, even of those that no variant of the plan runs. */
const GPtrArray *workload_versions_all(const WorkloadVersions *versions);

/* Some keys of a workload are alternatives. Returns the key that this one replaces, or NULL. */
const char *workload_alternative_key(const char *key);
