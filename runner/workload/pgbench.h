/*
 * The driver that runs pgbench on the target, beside its server.
 *
 * pgbench.c runs it, pgbench_result.c judges and records a run, and pgbench_precheck.c checks
 * scripts in advance.
 */
#pragma once

#include "workload/driver.h"
#include "workload/pgbench_output.h"

/* Loads pgbench's tables into a new cluster. `options` are a workload's, or NULL. */
bool pgbench_load_tables(const Server *server, int scale, const GPtrArray *options, GError **error);

/*
 * These regular expressions match the starts of pgbench's own lines. Its standard error also holds
 * whatever the server and \shell print.
 */
#define PGBENCH_PROGRESS_LINE "progress: [0-9.]+ s, [0-9.]+ tps, "
#define PGBENCH_COMPLAINT_LINE                                                                     \
    "(?:pgbench: )?(?:error|fatal): |" PGBENCH_CLIENT_ABORTED "|" PGBENCH_RUN_ABORTED

/* How much pgbench may log, so that a run of any length and speed takes the same small space. */
typedef struct {
    double rate;          /* the share of transactions whose latency is logged */
    int64_t log_bytes;    /* each thread's hard limit, for a run far faster than expected */
    int progress_seconds; /* the time between pgbench's progress lines */
    double pause_seconds; /* the time between looks at the page tables */
} Sampling;

Sampling pgbench_sampling(const DriverRun *run);
/* Tells whether any progress line in this standard error counts a finished transaction. */
bool pgbench_shows_progress(const char *errors);
/* Returns pgbench's first complaint, or else the last lines of its errors that are not progress. */
char *pgbench_complaints(const Output *output);

/* Hashes what pgbench_precheck would ask about. Returns NULL if that is nothing. */
char *pgbench_precheck_sha256(const GPtrArray *workloads);

/* These are operations of the driver, with the contracts in workload/driver.h. */
void pgbench_precheck(const GPtrArray *workloads, Programs programs, int packaged_version,
                      Mistakes *mistakes);
bool pgbench_prove(const DriverRun *run, const DriverResult *result, GPtrArray *proof,
                   GError **error);
bool pgbench_will_repeat(const DriverResult *result, const char *server_log);
void pgbench_record(const DriverRun *run, const DriverResult *result,
                    MeasurementRecord *measurement);
