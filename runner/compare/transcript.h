/* Finds the runs of pgbench in text from a terminal, a CI log or a quoted mail. */
#pragma once

#include "base/lab.h"

typedef struct {
    int line;         /* of its tps, or else its first */
    int quote_depth;  /* the number of ">" before its tps */
    GString *summary; /* its lines as pgbench printed them, for pgbench_parse() */
    char *complaint;  /* the first message that says that it was aborted, or NULL */
} PastedRun;

/*
 * Includes runs that started and printed no result. Empty if the text is not pgbench's. For the
 * errors of runs whose summaries are elsewhere, `known_runs` is their number; else 0.
 */
GPtrArray *transcript_split(const char *text, unsigned known_runs);
