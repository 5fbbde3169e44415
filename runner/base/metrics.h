/*
 * The metrics: the figures that a measurement can have. A figure that could not be observed is
 * absent, never 0. The built-in metrics are listed here, and a workload may add its own. A campaign
 * stores all of them, and the analysis and the reports know a metric only by its MetricKind.
 */
#pragma once

#include "base/lab.h"

#define METRIC_TPS "tps"
#define METRIC_TIME "time_ms"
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

/* The scripts that probe/io_counters.c runs name these metrics too. */
#define METRIC_BUFFERS_READ "buffers_read"
#define METRIC_BUFFERS_WRITTEN "buffers_written"
#define METRIC_BUFFERS_EXTENDED "buffers_extended"
#define METRIC_READ_CALLS "read_calls"
#define METRIC_TEMP "temp_bytes"
#define METRIC_DISK_READ "disk_read_bytes"
#define METRIC_DISK_WRITTEN "disk_write_bytes"
#define METRIC_WAL_REPLAYED "wal_replayed_bytes"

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
/* This is set only where the client has its own machine, of which the one above is then a share
 * too. */
#define METRIC_CLIENT_BUSY "client_busy_pct"
/* This is a share of one CPU, since pgbouncer can use no more. */
#define METRIC_CPU_POOLER "cpu_pooler_pct"
/* This is a share of one CPU too, and may exceed 100. */
#define METRIC_CPU_OTHERS "cpu_others_pct"

#define METRIC_FPI "full_page_images"
#define METRIC_FPI_PER_TX "full_page_images_per_tx"
#define METRIC_CYCLE "checkpoint_cycle_s"
#define METRIC_RETRIED "retried_transactions"
#define METRIC_RETRIES "retries"
#define METRIC_SKIPPED "skipped_transactions"
#define METRIC_LATE "late_transactions"
/* These three are shares of all the transactions that were due. */
#define METRIC_RETRIED_SHARE "retried_pct"
#define METRIC_SKIPPED_SHARE "skipped_pct"
#define METRIC_LATE_SHARE "late_pct"

typedef enum {
    BETTER_HIGHER,
    BETTER_LOWER,
    BETTER_NEITHER,
} Better;

typedef struct {
    const char *name;
    const char *label; /* the name for readers, which fits in the middle of a sentence */
    const char *unit;  /* "" for a count */
    Better better;
    bool comparable;    /* a ratio between variants means something, though a value may be 0 */
    bool explains;      /* reports show the metric's means, to help explain an effect */
    bool brief;         /* even the short text report shows those means */
    bool of_writes;     /* the short text report shows them for a workload that writes */
    bool is_optional;   /* only some keys of a workload give the metric, so it is never missed */
    bool is_throughput; /* a gain is called "faster", and a rate limit caps the metric */
    /* The analysis sets these two fields in its copy of a metric that is not built in. */
    bool is_added;
    unsigned place;
} MetricKind;

/* The built-in metrics, in the reports' order. An entry without a name ends the list. */
extern const MetricKind metric_kinds[];
extern const size_t metric_kind_count;

/* Returns the built-in metric of that name, or NULL. */
const MetricKind *metric_kind(const char *name);
/* Returns the metric that judges a workload which names none. A rate limit fixes the throughput. */
const MetricKind *metric_default(bool has_rate_limit);

/* Returns "higher" or "lower", or NULL for BETTER_NEITHER. */
const char *better_name(Better better);
/* Tells whether the figures of two metrics mean the same: they agree in unit and direction. */
bool metric_kinds_agree(const MetricKind *one, const MetricKind *other);

/* Returns an empty list that owns its MetricKinds and their strings. */
GPtrArray *metric_list_new(void);
/* Returns the list's metric of that name, which is a copy of `kind` if the list had none. */
MetricKind *metric_list_add(GPtrArray *list, const MetricKind *kind);
/* Returns NULL if the list has no metric of that name. */
MetricKind *metric_list_find(const GPtrArray *list, const char *name);

/* Returns the name that a metric has for one script of a mix, such as "script.browse.tps". */
char *script_metric_name(const char *script, const char *metric);
/* Returns the script for which `name` is that metric, or NULL if it is no such name. */
char *script_of_metric(const char *name, const char *metric);
