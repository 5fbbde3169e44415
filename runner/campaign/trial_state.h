/* A trial while it runs, for the files that hold its steps. */
#pragma once

#include "campaign/trial.h"
#include "postgres/server.h"
#include "probe/facts.h"
#include "probe/nodes.h"

typedef struct {
    Lab *lab;
    unsigned number;
    const Variant *variant;
    const System *system;

    Shell *shell;
    Nodes idle_nodes; /* before any server started in this boot */
    Server *server;
    int server_scale;  /* of the data under the server */
    bool data_touched; /* a workload may have written to it */
    unsigned measurement_count;

    TrialRecord *record;
    BootRecord *boot;
    StartRecord *start;
    const char *phase;
    double phase_began;
} Trial;

/* NULL ends the last phase. */
void enter_phase(Trial *trial, const char *phase);

/* Records name their logs relative to the results, which may be moved. */
char *log_name(const Trial *trial, const char *kind, unsigned number);
char *log_path(const Trial *trial, const char *name);

Facts *read_facts(const Trial *trial, GError **error);
