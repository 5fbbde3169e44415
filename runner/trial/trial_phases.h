/* The phases of a trial, which trial.c runs in order. This header is private to trial/. */
#pragma once

#include "trial/trial.h"
#include "workload/driver.h"

/* Ends the current phase, and shows the next as progress. A NULL `phase` ends the last one. */
void enter_phase(Trial *trial, const char *phase);
/* Returns the name under which a record keeps a log, such as "FOLDER/server-1.log". */
char *log_name(const Trial *trial, const char *kind, unsigned number);

/*
 * checks.c records the target's state and proves it to be what the variant asked for. Each of its
 * functions fails if a check does not pass.
 */
bool check_boot(Trial *trial, GError **error);
bool check_server(Trial *trial, const Workload *workload, GError **error);
/*
 * Proves that the configuration lasted through a measurement. `asked` comes from ask_server_facts,
 * and `connection` must be a new session: a workload may change what one gets, as by ALTER ROLE.
 */
bool check_again(Trial *trial, const Workload *workload, Process *asked, PGconn *connection,
                 MeasurementRecord *measurement, GError **error);
/* Starts to read the kernel's view of the server, so that queries can run meanwhile. */
Process *ask_server_facts(const Trial *trial, GError **error);
/* Tells whether another campaign is on the controller now, where that would matter. */
bool has_other_campaign(const Trial *trial);

/* cache_state.c brings the data into the workload's `cache` state, and proves that it is so. */
bool cache_state_evict(Trial *trial, GError **error); /* No server may be running. */
bool cache_state_prewarm(Trial *trial, int scale, GError **error);

/* measure.c warms up, measures between the workload's hooks, and records the metrics. */
bool warm_up_and_measure(Trial *trial, const Step *step, GError **error);

/* hooks.c runs a workload's commands `before`, `during` and `after` around one measurement. */
typedef struct {
    Trial *trial;
    const DriverRun *run;
    Process *during; /* the command `during`, while it runs */
    bool any_ran;
} Hooks;

/* These do nothing if the workload lacks the command. A command that fails, fails the trial. */
bool hooks_run(Hooks *hooks, Hook hook, GError **error);
bool hooks_start_during(Hooks *hooks, GError **error);
bool hooks_stop_during(Hooks *hooks, GError **error);
/* Moves what the commands wrote into the trial's folder. Call it last, even after a failure. */
bool hooks_finish(Hooks *hooks, GError **error);
