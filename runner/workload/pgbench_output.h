/*
 * Reads the summary that pgbench 8 to 18 prints, for the driver and for `labrun compare`. An
 * aborted run prints a summary too.
 */
#pragma once

#include "base/lab.h"

/* These regular expressions match pgbench's words for an abort. Version 13 put "error: " first. */
#define PGBENCH_CLIENT_ABORTED                                                                     \
    "[Cc]lient \\d+ (?:script \\d+ )?aborted(?: in (?:state|command) \\d| in establishing| while " \
    "|: )"
#define PGBENCH_RUN_ABORTED "Run was aborted; the above"
/* This expression matches the start of a message from the server, which pgbench only passes on. */
#define PGBENCH_SERVER_MESSAGE "(?:DEBUG|LOG|INFO|NOTICE|WARNING):  "

typedef enum {
    TPS_WITHOUT_CONNECTING,
    TPS_WITH_CONNECTING,   /* the kind up to version 13, if the other line is missing */
    TPS_WITH_RECONNECTING, /* the kind under --connect, from version 14 */
} TpsKind;

/* A figure that pgbench did not print is NAN. */
typedef struct {
    double tps; /* the tps without the time to connect, wherever pgbench prints that */
    TpsKind tps_kind;
    double overall_tps; /* the tps with the time to connect */
    double latency_ms;  /* the mean, which under --rate includes the schedule lag */
    double clients;
    double threads;
    double scale;
    double most_tries;
    double planned_seconds;      /* the value of --time */
    double planned_transactions; /* --transactions, summed over all clients */
    double processed;
    double failed;
    double skipped;
    double retried; /* the transactions that needed more than one try */
    double retries;
    double latency_limit_ms;
    double late; /* the processed transactions that took longer than that limit */
    double partitions;
    bool throttled;         /* whether --rate was given */
    double lag_ms;          /* how late a transaction began under --rate, on average */
    bool from_version_14;   /* whether the layout is that of version 14 or later */
    double elapsed_seconds; /* the run's length with the time to connect, as derived */
} PgbenchSummary;

/* Reads the last summary in the output, since a script may print anything before it. */
PgbenchSummary pgbench_parse(const char *output);

/* The figures of one script of a mix. A script that never ran may have none. */
typedef struct {
    double tps;
    double latency_ms;
    double failed;
} PgbenchScript;

/* Reads the last summary's part on the script with that index, from 0. */
PgbenchScript pgbench_parse_part(const char *output, unsigned index);

/* Counts the transactions that pgbench began or skipped, whatever became of them. */
double pgbench_tried(const PgbenchSummary *summary);
/* Returns false if the run surely ended well before `seconds`. `rate` is 0 for no limit. */
bool pgbench_ran_for(const PgbenchSummary *summary, double seconds, double rate);

/* Returns what ran: a built-in script's name, a file's name, or a mix with weights; or NULL. */
char *pgbench_parse_script(const char *output);
