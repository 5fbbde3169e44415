/* A workload of a matrix: what pgbench runs, on how much data, with how many clients. */
#pragma once

#include "config/fields.h"

typedef struct {
    char *name;
    char *builtin; /* the name of one of pgbench's scripts, or NULL */
    char *script;  /* else the text of the user's */
    GArray *scales;
    GArray *clients;
    int threads; /* 0: one for each client, up to the number of CPUs */
    int warmup_seconds;
    int duration_seconds; /* 0 where `transactions` is set */
    int transactions;     /* for each client */
    const char *protocol;
} Workload;

/* Reads one entry of `workloads`. Any error goes to `parent`, and the result is always set. */
Workload *workload_read(Node *node, Fields *parent);
void workload_free(Workload *workload);

/* A script of the user's is taken to write: nothing proves that it does not. */
bool workload_may_write(const Workload *workload);
