/* A trial while it runs, for the files that hold its steps. */
#pragma once

#include "plan/steps.h"
#include "postgres/server.h"
#include "probe/facts.h"
#include "probe/nodes.h"
#include "probe/server_settings.h"
#include "trial/trial.h"

typedef struct {
    TrialContext *context;
    unsigned number; /* 0 outside a campaign */
    const Variant *variant;
    const System *system;

    char *token; /* of the latest boot */
    Shell *shell;
    Nodes idle_nodes;          /* before any server started in this boot */
    int64_t idle_shared_bytes; /* likewise */
    Server *server;
    unsigned start_count;
    unsigned measurement_count;

    TrialRecord *record;
    BootRecord *boot;
    StartRecord *start;
    const char *phase;
    double phase_began;
    bool will_repeat; /* set by a step whose failure follows from the variant or the workload */
} Trial;

/* The two halves of getting ready for a step, each with its proof. */
bool trial_boot(Trial *trial, const Step *step, GError **error);
bool trial_start_server(Trial *trial, const Step *step, GError **error);

/* NULL ends the last phase. */
void enter_phase(Trial *trial, const char *phase);

/* Records name their logs relative to the results, which may be moved. */
char *log_name(const Trial *trial, const char *kind, unsigned number);
char *log_path(const Trial *trial, const char *name);

/* For facts_await. */
Process *ask_server_facts(const Trial *trial, GError **error);
/* Reads the server's settings, and adds their checks to `proof`. */
ServerSettings *check_settings(Trial *trial, const Workload *workload, PGconn *connection,
                               GPtrArray *proof, GError **error);
