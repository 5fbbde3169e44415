/* Finds the runs of pgbench in text from a terminal, a CI log or a quoted mail. */
#pragma once

#include "base/lab.h"

typedef struct {
    int line;            /* the number of the run's tps line, or else of its first line */
    int quote_depth;     /* the number of ">" before the tps line */
    GString *summary;    /* the run's lines as pgbench printed them, for pgbench_parse() */
    char *abort_message; /* the first message that says that the run was aborted, or NULL */
} PastedRun;

/*
 * Returns a list of PastedRun, including runs that started and printed no result. The list is empty
 * if the text is not pgbench's. If the text is the stderr of runs whose summaries are in another
 * file, `known_runs` is the number of those runs; otherwise it is 0.
 */
GPtrArray *transcript_split(const char *text, unsigned known_runs);
