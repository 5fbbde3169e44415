#include "workload/sampling.h"

#include <math.h>

#include "base/units.h"

/* Leaves a hundred above p99.9, in about 4 MB. */
#define WANTED_SAMPLES 100000.0
/* A line costs pgbench a microsecond or two, which would show in a short, fast run. */
#define MOST_SAMPLES_PER_THREAD_SECOND 1000.0
#define ALL_LOGS_BYTES (64 * MIB)
#define LEAST_LOG_BYTES MIB
#define GUESSED_TPS_PER_THREAD 10000.0
#define MOST_PROGRESS_LINES 1800.0
/* Page tables grow as clients touch the segment, so the second look comes just before the end. */
#define PAUSE_SHARE 0.45

Sampling sampling_for(const PgbenchRun *run)
{
    const double tps =
        run->expected_tps > 0 ? run->expected_tps : GUESSED_TPS_PER_THREAD * run->threads;
    const double transactions =
        run->seconds ? tps * run->seconds : (double)run->transactions * run->clients;
    const double seconds = run->seconds ? run->seconds : transactions / tps;
    const int progress_seconds = (int)CLAMP(ceil(seconds / MOST_PROGRESS_LINES), 1, 3600);
    const double affordable_rate =
        run->expected_tps > 0 ? MOST_SAMPLES_PER_THREAD_SECOND * run->threads / tps : 1;
    return (Sampling){
        .rate = MIN(MIN(WANTED_SAMPLES / transactions, affordable_rate), 1),
        .log_bytes = MAX(ALL_LOGS_BYTES / run->threads, LEAST_LOG_BYTES),
        .progress_seconds = progress_seconds,
        .pause_seconds = run->seconds ? PAUSE_SHARE * run->seconds : progress_seconds,
    };
}
