/* The summary that pgbench 8 to 18 prints. So does an aborted run: see workload/pgbench_proof.h. */
#pragma once

#include "base/lab.h"

/* Regular expressions for what pgbench says of an abort; from version 13, after "error: ". */
#define PGBENCH_CLIENT_ABORTED                                                                     \
    "[Cc]lient \\d+ (?:script \\d+ )?aborted(?: in (?:state|command) \\d| in establishing| while " \
    "|: )"
#define PGBENCH_RUN_ABORTED "Run was aborted; the above"
/* And for the start of a message from the server, which pgbench only passes on. */
#define PGBENCH_SERVER_MESSAGE "(?:DEBUG|LOG|INFO|NOTICE|WARNING):  "

typedef enum {
    TPS_WITHOUT_CONNECTING,
    TPS_WITH_CONNECTING,   /* up to version 13, where the other line is missing */
    TPS_WITH_RECONNECTING, /* --connect, from version 14 */
} TpsKind;

/* NAN for what it did not print. */
typedef struct {
    double tps; /* without the time to connect, wherever that is printed */
    TpsKind tps_kind;
    double overall_tps; /* with the time to connect, where that is printed */
    double latency_ms;  /* under --rate, with the schedule lag */
    double clients;
    double threads;
    double scale;
    double most_tries;
    double planned_seconds;      /* --time */
    double planned_transactions; /* --transactions, of all clients together */
    double processed;
    double failed;
    double skipped;
    bool throttled;         /* --rate */
    double lag_ms;          /* how late a transaction began under --rate, on average */
    bool from_version_14;   /* by its layout */
    double elapsed_seconds; /* worked out from the above, with the time to connect */
} PgbenchSummary;

/* Reads the last summary in the output, since a script may print anything before it. */
PgbenchSummary pgbench_parse(const char *output);

/* Those that it began or skipped, whatever became of them. */
double pgbench_tried(const PgbenchSummary *summary);
/* False if it is shown to have ended well before `seconds`. `rate` is 0 for no limit. */
bool pgbench_ran_for(const PgbenchSummary *summary, double seconds, double rate);

/* A built-in script's name for --builtin, a file's name, or a mix with its weights; or NULL. */
char *pgbench_parse_script(const char *output);
