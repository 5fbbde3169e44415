/* The summary that pgbench 8 to 18 prints. So does an aborted run: see probe/pgbench_proof.h. */
#pragma once

#include "base/lab.h"

/* pgbench's clock for --time and the one behind its tps start a moment apart. */
#define LEAST_SHARE_OF_DURATION 0.9

typedef enum {
    TPS_WITHOUT_CONNECTING,
    TPS_WITH_CONNECTING,   /* up to version 13, where the other line is missing */
    TPS_WITH_RECONNECTING, /* --connect, from version 14 */
} TpsKind;

/* NAN for what it did not print. */
typedef struct {
    double tps; /* without the time to connect, wherever that is printed */
    TpsKind tps_kind;
    double latency_ms;
    double clients;
    double threads;
    double scale;
    double planned_seconds;      /* --time */
    double planned_transactions; /* --transactions, of all clients together */
    double processed;
    double failed;
    double skipped;
    bool throttled;         /* --rate */
    double elapsed_seconds; /* worked out from the above, with the time to connect */
} PgbenchSummary;

PgbenchSummary pgbench_parse(const char *output);

/* A built-in script's name for --builtin, a file's name, or a mix with its weights; or NULL. */
char *pgbench_parse_script(const char *output);
