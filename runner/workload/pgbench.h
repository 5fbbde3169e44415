/* pgbench, run on the target beside its server. */
#pragma once

#include "postgres/server.h"

/* Starts the lines that a measurement prints among its errors. */
#define PGBENCH_PROGRESS "progress: "

typedef struct {
    const Workload *workload;
    int scale;
    int clients;
    int threads;
    int seconds;      /* 0 to run by count */
    int transactions; /* for each client */
    int rate;         /* 0 for no limit */
    bool reconnect;
    int64_t random_seed;
    double expected_tps; /* as the warm-up showed; 0 where unknown */
} PgbenchRun;

bool pgbench_initialize(const Server *server, int scale, GError **error);

double pgbench_deadline_seconds(const PgbenchRun *run);
/* Whether any progress line among these errors counts a finished transaction. */
bool pgbench_shows_progress(const char *errors);

/* Succeeds whatever pgbench's exit code. `log` gets the command and its output, abridged. */
bool pgbench_run(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                 GError **error);
/* The same with progress lines, and under observe.sh, whose findings go to `observed`. */
bool pgbench_measure(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                     char **observed, GError **error);

/* Its first complaint; without one, the last lines of its errors that are not progress. */
char *pgbench_complaints(const Output *output);
