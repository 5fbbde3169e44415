/* Every figure that a measurement can have. One that could not be observed is absent, never 0. */
#pragma once

#include "base/lab.h"

#define METRIC_TPS "tps"
#define METRIC_LATENCY "latency_ms"
#define METRIC_LATENCY_P50 "latency_p50_ms"
#define METRIC_LATENCY_P95 "latency_p95_ms"
#define METRIC_LATENCY_P99 "latency_p99_ms"
#define METRIC_LATENCY_P999 "latency_p999_ms"
#define METRIC_CPU_PER_TX "cpu_us_per_tx"
#define METRIC_FAULTS_PER_TX "page_faults_per_tx"
#define METRIC_SWITCHES_PER_TX "context_switches_per_tx"
#define METRIC_TLB_MISSES_PER_TX "tlb_misses_per_tx"
#define METRIC_PAGE_TABLES "page_tables_kb"
#define METRIC_HUGE_PAGES "huge_pages_used"
#define METRIC_ROUNDING "rounding_loss_kb"
#define METRIC_BUFFER_HITS "buffer_hit_pct"
#define METRIC_WAL_PER_TX "wal_bytes_per_tx"

#define METRIC_TRANSACTIONS "transactions"
#define METRIC_FAILED "failed_transactions"
#define METRIC_LATENCY_SAMPLES "latency_samples"
#define METRIC_WAL "wal_bytes"
#define METRIC_ROWS_WRITTEN "rows_written"
#define METRIC_CHECKPOINTS "checkpoints"
#define METRIC_SWAPPED_IN "swapped_in_pages"
#define METRIC_SWAPPED_OUT "swapped_out_pages"
/* These three are shares of the time of all the target's CPUs together: from 0 to 100. */
#define METRIC_CPU_BUSY "cpu_busy_pct"
#define METRIC_CPU_STEAL "cpu_steal_pct"
#define METRIC_CPU_PGBENCH "cpu_pgbench_pct"

typedef enum {
    BETTER_HIGHER,
    BETTER_LOWER,
    BETTER_NEITHER,
} Better;

typedef struct {
    const char *name;
    const char *label; /* fits in mid-sentence */
    const char *unit;  /* "" for a count */
    Better better;
    bool comparable; /* a ratio between variants means something; a value may still be 0 */
} MetricKind;

/* In the order in which to show them, up to one with no name. */
extern const MetricKind metric_kinds[];
extern const size_t metric_kind_count;

/* NULL for an unknown name. */
const MetricKind *metric_kind(const char *name);
