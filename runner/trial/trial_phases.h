/* The phases of a trial, which trial_group.c runs in order. This header is private to trial/. */
#pragma once

#include "probe/server_counters.h"
#include "trial/cycles.h"
#include "trial/profiling.h"
#include "trial/route.h"
#include "trial/trial.h"
#include "workload/driver.h"

/* Ends the current phase, and shows the next as progress. */
void enter_phase(Trial *trial, const char *phase);
/* Adds the time since `phase_began` to the current phase, which goes on. */
void charge_phase(Trial *trial);
/* Shows a line of progress for an activity such as "4k: booting". */
void show_progress(const Trial *trial, const char *activity);
TrialStage trial_renew_data;
/* Starts the server, without proofs. `stopwatch` is the program that times the start, or NULL. */
bool trial_launch_server(Trial *trial, CacheState cache, const char *stopwatch, GError **error);
/* This does nothing if no server runs. */
bool trial_stop_server(Trial *trial, StopMode mode, GError **error);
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

/* A measurement that is under way. */
struct Measuring {
    DriverRun run; /* the warm-up while that runs, and then the measured run */
    DriverResult result;
    Route *route; /* the way of the client to the server */
    Hooks hooks;
    Profiling *profiling; /* NULL unless the observers are open */
    MeasurementRecord *record;
    PGconn *early_session; /* the session for `counters_before`, if the warm-up has opened it */
    Cycles *cycles;        /* NULL unless the workload waits for checkpoints */
    ServerCounters counters_before;
    int64_t server_log_bytes; /* the size of the server's log as the run began */
    double began;
    char *clock_library; /* These two own the strings of the same names in `run`. */
    char *clock_file;
    double turn_seconds; /* under slices, the sum of the variant's turns */
    GError *failure;     /* why the wait for the run ended early, or NULL */
};

/*
 * measure.c has the stages of a measurement. The first warms up, the second starts the load, and
 * the third, after the load has ended, proves and records it.
 */
TrialStage measuring_prepare, measuring_start, measuring_finish;
/* timed_start.c has the one stage of a workload `server`, in place of those three. */
TrialStage measuring_time_start;
/* Every measurement begins with the first of these, and gets its record from the second. */
Measuring *measuring_begin(Trial *trial, const Step *step);
MeasurementRecord *measuring_add_record(Trial *trial);
/* Ends whatever still runs, and keeps what the workload's commands wrote. */
void measuring_free(Measuring *measuring);

/*
 * loads.c waits for the loads of a list of Trials, and shows their throughput meanwhile. With a
 * `slice_ms`, it lets them take turns. Any failure is left in the trial's Measuring.
 */
void loads_await(const GPtrArray *trials, int slice_ms);
/* These two get a sliced load ready for its turns, before and after its driver starts it. */
bool load_give_clock(Trial *trial, GError **error);
bool load_hold(Trial *trial, GError **error);

/* slice_proof.c fails with ERROR_SLICES_DISTORT where slices would give, or gave, a wrong figure.
 */
bool check_data_fits_slices(const Trial *trial, const Step *step, GError **error);
bool check_slices(const Trial *trial, GError **error);
