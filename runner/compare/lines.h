/* Finds pgbench's own lines among all else that a terminal, a CI log or a quoted mail holds. */
#pragma once

#include "base/lab.h"

/* A run prints each of these at most once, and in this order. */
typedef enum {
    LINE_BANNER,
    LINE_VACUUM,
    LINE_TYPE,
    LINE_SCALE,
    LINE_MODE,
    LINE_CLIENTS,
    LINE_THREADS,
    LINE_TRIES,
    LINE_LENGTH,
    LINE_PROCESSED,
    LINE_FAILED,
    LINE_SKIPPED,
    LINE_LATENCY,
    LINE_LAG,
    LINE_CONNECTING,
    LINE_OVERALL_TPS,
    LINE_TPS,
    LINE_ONLY_TPS,
    LINE_BARE_TPS,
    /* These may repeat. */
    LINE_SCRIPT,
    LINE_WEIGHT,
    LINE_CLIENT_ABORTED,
    LINE_NOT_CONNECTED,
    LINE_RUN_ABORTED,
    LINE_OTHER,
} LineKind;

typedef struct {
    int number;
    LineKind kind;
    char *text;      /* from where pgbench's own words begin */
    int quote_depth; /* the number of ">" before those */
} PgbenchLine;

/* A list of PgbenchLine. `known_runs` is as for transcript_split(). */
GPtrArray *pgbench_lines_find(const char *text, unsigned known_runs);
