/* A workload's key `metrics`: the figures that a command prints, and the patterns that find them.
 */
#pragma once

#include "base/metrics.h"
#include "yaml/fields.h"

/* What to make of a pattern's matches, in the order of the words for the key `take`. */
typedef enum {
    TAKE_ONLY, /* all matches must give the same figure */
    TAKE_FIRST,
    TAKE_LAST,
    TAKE_SUM,
    TAKE_MEAN,
} Take;

typedef struct {
    const MetricKind *kind;
    GRegex *regex; /* its one group holds the figure */
    Take take;
} MetricPattern;

/*
 * Reads `metrics`, and returns the valid entries as MetricPatterns. The metrics that are not built
 * in are added to `own_metrics`, which must outlive the patterns.
 */
GPtrArray *metric_patterns_read(Fields *fields, GPtrArray *own_metrics);

/* Tells whether only a driver can give this built-in metric, since labrun cannot observe it. */
bool metric_comes_from_driver(const char *name);
