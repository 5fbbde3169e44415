/* pgbench, run on the target beside its server. */
#pragma once

#include "postgres/server.h"

typedef struct {
    const Workload *workload;
    int scale;
    int clients;
    int threads;
    int seconds;      /* 0 to run by count */
    int transactions; /* for each client */
    int64_t random_seed;
} PgbenchRun;

bool pgbench_initialize(const Server *server, int scale, GError **error);

/* Succeeds whatever pgbench's exit code. `log` gets the command and all that it printed. */
bool pgbench_run(const Server *server, const PgbenchRun *run, const char *log, Output *output,
                 GError **error);
