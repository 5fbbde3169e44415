/*
 * A driver puts load on a server and reads the figures of that load. Each kind of workload has one.
 *
 * The trial does everything else: it boots, starts the server, proves the configuration, runs the
 * workload's commands, and reads the server's and the kernel's counters. For each measurement it
 * calls `start`, `follow`, `finish` and `prove`, first for any warm-up. Then it calls `record`.
 */
#pragma once

#include "postgres/server.h"
#include "postgres/settings_check.h"
#include "probe/facts.h"
#include "store/record.h"

/* Under a rate, a pause of so many mean intervals has a chance of less than one in a million. */
#define LONGEST_PAUSE_INTERVALS 15

/* One run of a workload: either a warm-up or a measurement. */
typedef struct {
    const Variant *variant;
    const Workload *workload;
    int scale;
    int clients;
    int threads;
    int seconds;         /* the run's length; 0 to run the workload's count of transactions */
    int64_t random_seed; /* a seed that all variants of a round share */
    double expected_tps; /* the throughput of the warm-up; 0 where unknown */
    bool is_warm_up;
    bool is_profiled; /* whatever the driver sends to the server then counts as the workload's */
    /* An open-ended run lasts until `stop`. `seconds` is then only a limit, far above the guess. */
    bool is_open_ended;
    double expected_seconds;
    int turns; /* the number of variants that take turns under slices, or else 1 */
    /* Under slices on a shared kernel, the files that give the client its own clock; else NULL. */
    const char *clock_library;
    const char *clock_file;
} DriverRun;

/* The state of a driver's run, and then what it left behind. */
typedef struct {
    Process *process;    /* the client, from `start` on; NULL if `start` did all the work */
    Wait wait;           /* the time after which the client counts as hung */
    const char *awaited; /* the words for a hung client in an error */
    char *command;       /* the client's command without any wrapper, for the log */
    char *stop_file;     /* for an open-ended run, the file by which `stop` finds the client */
    double live_tps;     /* the throughput that the client last reported, or 0 */

    Output output;
    Facts *observed; /* the run's cost, from telemetry_take_observed; NULL for a warm-up */
    double seconds;  /* the run's length by the driver's own account; NAN without one */
    double tps;      /* the throughput, from which a measurement plans its sampling */

    /* Only a query has these: its times, answer and plans, and the Pairs of io_counters_read(). */
    Facts *summary;
    GPtrArray *io_before;
    GPtrArray *io_after;
} DriverResult;

void driver_result_clear(DriverResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DriverResult, driver_result_clear)

typedef struct {
    /* The application_name of the driver's sessions, which also names the log of a measurement. */
    const char *name;

    /*
     * Reports what is sure to fail in these workloads, before anything is built or booted. With a
     * `packaged_version` of 0, `programs` are the ones that will run. Otherwise an image with that
     * PostgreSQL version will run, and `programs` are the controller's, whose bindir may be NULL.
     * A driver with nothing to check leaves this NULL.
     */
    void (*precheck)(const GPtrArray *workloads, Programs programs, int packaged_version,
                     Mistakes *mistakes);
    /*
     * Does untimed work before each measurement, and before the caches get their state. `log` is a
     * file on the controller. This may be NULL.
     */
    bool (*prepare)(const Server *server, const DriverRun *run, const char *log, GError **error);

    /* Returns the time after which a run counts as hung. */
    double (*deadline_seconds)(const DriverRun *run);
    /*
     * Starts the load on the target and returns, so that the loads of several variants can take
     * turns. A measurement runs under telemetry_command.
     */
    bool (*start)(const Server *server, const DriverRun *run, DriverResult *result, GError **error);
    /* Reads what the running client has reported since, which may put off its deadline; or NULL. */
    void (*follow)(const DriverRun *run, DriverResult *result);
    /* Has an open-ended run end soon, with its figures whole. A kind without such runs has NULL. */
    bool (*stop)(const Server *server, const DriverRun *run, DriverResult *result, GError **error);
    /*
     * Fills the rest of `result` as far as it can, and writes the command and its output to `log`
     * on the controller. Fails if the client still runs or the target was lost: any other ending is
     * for `prove` to judge.
     */
    bool (*finish)(const Server *server, const DriverRun *run, const char *log,
                   DriverResult *result, GError **error);

    /*
     * Adds the checks which show that the run did all that was asked. If one does not pass, fails
     * with the cause and the lines of the output that explain it.
     */
    bool (*prove)(const DriverRun *run, const DriverResult *result, GPtrArray *proof,
                  GError **error);
    /*
     * Tells whether a run that `prove` rejected would fail alike in every trial. `server_log` is
     * what the server logged during the run. In doubt, the answer is no.
     */
    bool (*will_repeat)(const DriverResult *result, const char *server_log);
    /*
     * Adds a proven measurement's own metrics and its progress. Without METRIC_TRANSACTIONS among
     * them, the measurement gets no costs per transaction.
     */
    void (*record)(const DriverRun *run, const DriverResult *result,
                   MeasurementRecord *measurement);
} Driver;

#define DECLARE_DRIVER(kind, name) extern const Driver name##_driver;
WORKLOAD_KINDS(DECLARE_DRIVER)

const Driver *driver_for(WorkloadKind kind);
