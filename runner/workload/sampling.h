/* How much pgbench may log, so that a run of any length and speed takes the same small space. */
#pragma once

#include "workload/pgbench.h"

typedef struct {
    double rate;          /* the share of transactions whose latency is logged */
    int64_t log_bytes;    /* for each thread: a hard limit, for a run far faster than expected */
    int progress_seconds; /* between pgbench's progress lines */
    double pause_seconds; /* between looks at the page tables */
} Sampling;

Sampling sampling_for(const PgbenchRun *run);
