/*
 * The metrics that every kind of workload has: what a run cost the target and the server.
 *
 * observe.sh wraps the driver's command and reads the kernel's counters around it.
 */
#pragma once

#include "probe/server_counters.h"
#include "workload/driver.h"

/* The observed fact that holds the output of the `log_reducer`. */
#define FACT_LATENCIES "latencies"

typedef struct {
    const char *folder;      /* a new folder on the target, where the command may write log.* */
    const char *datadir;     /* the running server's cluster */
    double pause_seconds;    /* the time between looks at the page tables */
    int64_t log_bytes;       /* the size at which each log stops growing */
    const char *log_reducer; /* an awk program that condenses the logs on the target */
    const DriverRun *run;
} TelemetryRequest;

/* Returns a command that runs `argv` under observe.sh, and exits as `argv` does. */
GPtrArray *telemetry_command(const TelemetryRequest *request, const char *const *argv);
/* Cuts what observe.sh has added from the end of the command's output, and parses it. */
Facts *telemetry_take_observed(Output *output);

/* Adds a metric, unless its value is not finite: what was not observed is absent, never 0. */
void telemetry_add(MeasurementRecord *measurement, const char *name, double value);

/*
 * Records what a run of that many transactions cost the target, and the kernel's errors. `sharers`
 * is the number of variants that took turns on this kernel, or else 1.
 */
void telemetry_record_usage(MeasurementRecord *measurement, const Facts *observed, int sharers,
                            double transactions);
/* Records the same for a client on another machine, from what was observed on each of the two. */
void telemetry_record_split_usage(MeasurementRecord *measurement, const Facts *of_server,
                                  const Facts *of_client, double transactions);
/* Returns the CPU time that the server and the client used in a run, or NAN. */
double telemetry_cpu_seconds(const Facts *observed);
/* Records the growth of the server's counters over a run, and whether that run wrote. */
void telemetry_record_counters(MeasurementRecord *measurement, const Workload *workload,
                               const ServerCounters *growth, double transactions);
/* Records the huge pages under the server's segment, from the facts read after a run. */
void telemetry_record_pages(MeasurementRecord *measurement, const Variant *variant,
                            const Facts *facts);
