/*
 * A driver puts load on a server and reads the figures of that load. Each kind of workload has one.
 *
 * The trial does everything else: it boots, starts the server, proves the configuration, runs the
 * workload's commands, and reads the server's and the kernel's counters. For each measurement it
 * calls `warm_up` and `prove` if the workload has a warm-up, then `measure`, `prove` and `record`.
 */
#pragma once

#include "postgres/server.h"
#include "postgres/settings_check.h"
#include "probe/facts.h"
#include "store/record.h"

/* One run of a workload: either a warm-up or a measurement. */
typedef struct {
    const Workload *workload;
    int scale;
    int clients;
    int threads;
    int seconds;         /* the run's length; 0 to run the workload's count of transactions */
    int64_t random_seed; /* a seed that all variants of a round share */
    double expected_tps; /* the throughput of the warm-up, or the rate limit; 0 where unknown */
    bool is_warm_up;
} DriverRun;

/* What a driver's run left behind. */
typedef struct {
    Output output;
    Facts *observed; /* the run's cost, from telemetry_take_observed; NULL for a warm-up */
    double seconds;  /* the run's length by the driver's own account; NAN without one */
    double tps;      /* the throughput, from which a measurement plans its sampling */
} DriverResult;

void driver_result_clear(DriverResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DriverResult, driver_result_clear)

/*
 * Runs the load on the target, and writes the command and its output to `log` on the controller.
 * Fails only if the run could not start or missed its deadline: any other ending is for `prove` to
 * judge. Fills `result` as far as it can, also on failure.
 */
typedef bool DriverRunner(const Server *server, const DriverRun *run, const char *log,
                          DriverResult *result, GError **error);

typedef struct {
    /* The application_name of the driver's sessions, which also names the log of a measurement. */
    const char *name;

    /*
     * Reports what is sure to fail in these workloads, before anything is built or booted. With a
     * `packaged_version` of 0, `programs` are the ones that will run. Otherwise an image with that
     * PostgreSQL version will run, and `programs` are the controller's, whose bindir may be NULL.
     */
    void (*precheck)(const GPtrArray *workloads, Programs programs, int packaged_version,
                     Mistakes *mistakes);
    /* Loads the driver's own tables into a new cluster, once for each data set. */
    bool (*load_tables)(const Server *server, int scale, GError **error);

    /* Returns the time after which a run counts as hung. */
    double (*deadline_seconds)(const DriverRun *run);
    DriverRunner *warm_up;
    /* A measurement runs under telemetry_command, and so also fills `observed`. */
    DriverRunner *measure;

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

#define DECLARE_DRIVER(kind, driver) extern const Driver driver;
WORKLOAD_KINDS(DECLARE_DRIVER)

const Driver *driver_for(WorkloadKind kind);
