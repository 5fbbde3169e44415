/* The summary that pgbench prints. An aborted run prints one too: see probe/pgbench_proof.h. */
#pragma once

#include "base/lab.h"

/* NAN for what it did not print. */
typedef struct {
    double tps; /* without the time to connect */
    double latency_ms;
    double clients;
    double scale;
    double processed;
    double failed;
    double elapsed_seconds; /* worked out from the above, with the time to connect */
} PgbenchSummary;

PgbenchSummary pgbench_parse(const char *output);
