#include "base/metrics.h"

const MetricKind metric_kinds[] = {
    {METRIC_TPS, "throughput", "tps", BETTER_HIGHER, true},
    {METRIC_LATENCY, "mean latency", "ms", BETTER_LOWER, true},
    {METRIC_LATENCY_P50, "median latency", "ms", BETTER_LOWER, true},
    {METRIC_LATENCY_P95, "p95 latency", "ms", BETTER_LOWER, true},
    {METRIC_LATENCY_P99, "p99 latency", "ms", BETTER_LOWER, true},
    {METRIC_LATENCY_P999, "p99.9 latency", "ms", BETTER_LOWER, true},
    {METRIC_CPU_PER_TX, "CPU time per transaction", "us", BETTER_LOWER, true},
    {METRIC_FAULTS_PER_TX, "page faults per transaction", "", BETTER_LOWER, true},
    {METRIC_SWITCHES_PER_TX, "context switches per transaction", "", BETTER_LOWER, true},
    {METRIC_TLB_MISSES_PER_TX, "TLB misses per transaction", "", BETTER_LOWER, true},
    {METRIC_PAGE_TABLES, "page-table memory", "kB", BETTER_LOWER, true},
    {METRIC_HUGE_PAGES, "huge pages used", "", BETTER_NEITHER, false},
    {METRIC_ROUNDING, "memory lost to rounding", "kB", BETTER_LOWER, true},
    {METRIC_BUFFER_HITS, "buffer hits", "%", BETTER_HIGHER, true},
    {METRIC_WAL_PER_TX, "WAL per transaction", "bytes", BETTER_LOWER, true},

    {METRIC_TRANSACTIONS, "transactions", "", BETTER_NEITHER, false},
    {METRIC_FAILED, "failed transactions", "", BETTER_LOWER, false},
    {METRIC_LATENCY_SAMPLES, "latencies sampled", "", BETTER_NEITHER, false},
    {METRIC_WAL, "WAL written", "bytes", BETTER_NEITHER, false},
    {METRIC_ROWS_WRITTEN, "rows written", "", BETTER_NEITHER, false},
    {METRIC_CHECKPOINTS, "checkpoints", "", BETTER_NEITHER, false},
    {METRIC_SWAPPED_IN, "pages swapped in", "", BETTER_LOWER, false},
    {METRIC_SWAPPED_OUT, "pages swapped out", "", BETTER_LOWER, false},
    {METRIC_CPU_BUSY, "CPU busy", "%", BETTER_NEITHER, false},
    {METRIC_CPU_STEAL, "CPU steal", "%", BETTER_LOWER, false},
    {METRIC_CPU_PGBENCH, "CPU used by pgbench", "%", BETTER_NEITHER, false},
    {0},
};

const size_t metric_kind_count = G_N_ELEMENTS(metric_kinds) - 1;

const MetricKind *metric_kind(const char *name)
{
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        if (streq(kind->name, name))
            return kind;
    return NULL;
}
