#include "base/metrics.h"

#define COMPARABLE .comparable = true, .explains = true
#define BRIEF COMPARABLE, .brief = true
#define OPTIONAL BRIEF, .is_optional = true
#define SCRIPT_PREFIX "script."

const MetricKind metric_kinds[] = {
    {METRIC_TPS, "throughput", "tps", BETTER_HIGHER, COMPARABLE, .is_throughput = true},
    {METRIC_LATENCY, "mean latency", "ms", BETTER_LOWER, COMPARABLE},
    {METRIC_LATENCY_P50, "median latency", "ms", BETTER_LOWER, COMPARABLE},
    {METRIC_LATENCY_P95, "p95 latency", "ms", BETTER_LOWER, COMPARABLE},
    {METRIC_LATENCY_P99, "p99 latency", "ms", BETTER_LOWER, BRIEF},
    {METRIC_LATENCY_P999, "p99.9 latency", "ms", BETTER_LOWER, COMPARABLE},
    {METRIC_CPU_PER_TX, "CPU time per transaction", "us", BETTER_LOWER, BRIEF},
    {METRIC_FAULTS_PER_TX, "page faults per transaction", "", BETTER_LOWER, BRIEF},
    {METRIC_SWITCHES_PER_TX, "context switches per transaction", "", BETTER_LOWER, COMPARABLE},
    {METRIC_TLB_MISSES_PER_TX, "TLB misses per transaction", "", BETTER_LOWER, BRIEF},
    {METRIC_PAGE_TABLES, "page-table memory", "kB", BETTER_LOWER, BRIEF},
    {METRIC_HUGE_PAGES, "huge pages used", "", BETTER_NEITHER, .explains = true},
    {METRIC_ROUNDING, "memory lost to rounding", "kB", BETTER_LOWER, COMPARABLE},
    {METRIC_BUFFER_HITS, "buffer hits", "%", BETTER_HIGHER, BRIEF},
    {METRIC_WAL_PER_TX, "WAL per transaction", "bytes", BETTER_LOWER, COMPARABLE,
     .of_writes = true},

    {METRIC_TRANSACTIONS, "transactions", "", BETTER_NEITHER, .explains = false},
    {METRIC_FAILED, "failed transactions", "", BETTER_LOWER, .explains = false},
    {METRIC_LATENCY_SAMPLES, "latencies sampled", "", BETTER_NEITHER, .explains = false},
    {METRIC_WAL, "WAL written", "bytes", BETTER_NEITHER, .explains = false},
    {METRIC_ROWS_WRITTEN, "rows written", "", BETTER_NEITHER, .explains = false},
    {METRIC_CHECKPOINTS, "checkpoints", "", BETTER_NEITHER, .explains = true, .of_writes = true},
    {METRIC_SWAPPED_IN, "pages swapped in", "", BETTER_LOWER, .explains = false},
    {METRIC_SWAPPED_OUT, "pages swapped out", "", BETTER_LOWER, .explains = false},
    {METRIC_CPU_BUSY, "CPU busy", "%", BETTER_NEITHER, .explains = false},
    {METRIC_CPU_STEAL, "CPU steal", "%", BETTER_LOWER, .explains = false},
    {METRIC_CPU_PGBENCH, "CPU used by pgbench", "%", BETTER_NEITHER, .explains = false},
    {METRIC_CLIENT_BUSY, "CPU busy on the client's machine", "%", BETTER_NEITHER,
     .explains = false},
    {METRIC_CPU_POOLER, "CPU used by the pooler", "%", BETTER_NEITHER, .explains = false},
    {METRIC_CPU_OTHERS, "CPU used by other programs", "%", BETTER_LOWER, .explains = false},

    {METRIC_FPI, "full-page images", "", BETTER_NEITHER, .explains = false},
    {METRIC_FPI_PER_TX, "full-page images per transaction", "", BETTER_LOWER, COMPARABLE,
     .of_writes = true},
    {METRIC_CYCLE, "checkpoint cycle", "s", BETTER_NEITHER, OPTIONAL},
    {METRIC_RETRIED, "retried transactions", "", BETTER_LOWER, .explains = false},
    {METRIC_RETRIES, "retries", "", BETTER_LOWER, .explains = false},
    {METRIC_SKIPPED, "skipped transactions", "", BETTER_LOWER, .explains = false},
    {METRIC_LATE, "late transactions", "", BETTER_LOWER, .explains = false},
    {METRIC_RETRIED_SHARE, "transactions retried", "%", BETTER_LOWER, OPTIONAL},
    {METRIC_SKIPPED_SHARE, "transactions skipped", "%", BETTER_LOWER, OPTIONAL},
    {METRIC_LATE_SHARE, "transactions late or lost", "%", BETTER_LOWER, OPTIONAL},

    {METRIC_TIME, "time", "ms", BETTER_LOWER, .comparable = true},
    {METRIC_BUFFERS_READ, "buffers read", "", BETTER_LOWER, OPTIONAL},
    {METRIC_READ_CALLS, "calls to read buffers", "", BETTER_LOWER, OPTIONAL},
    {METRIC_BUFFERS_WRITTEN, "buffers written", "", BETTER_LOWER, OPTIONAL},
    {METRIC_BUFFERS_EXTENDED, "buffers added to files", "", BETTER_LOWER, OPTIONAL},
    {METRIC_TEMP, "temporary files", "bytes", BETTER_LOWER, OPTIONAL},
    {METRIC_DISK_READ, "read from disk", "bytes", BETTER_LOWER, OPTIONAL},
    {METRIC_DISK_WRITTEN, "written for disk", "bytes", BETTER_LOWER, OPTIONAL},
    {METRIC_WAL_REPLAYED, "WAL replayed", "bytes", BETTER_LOWER, OPTIONAL},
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

const MetricKind *metric_default(bool has_rate_limit)
{
    return metric_kind(has_rate_limit ? METRIC_LATENCY : METRIC_TPS);
}

const char *better_name(Better better)
{
    static const char *const names[] = {
        [BETTER_HIGHER] = "higher", [BETTER_LOWER] = "lower", [BETTER_NEITHER] = NULL};
    return names[better];
}

bool metric_kinds_agree(const MetricKind *one, const MetricKind *other)
{
    return streq(one->unit, other->unit) && one->better == other->better;
}

static void metric_kind_free(MetricKind *kind)
{
    g_free((char *)kind->name);
    g_free((char *)kind->label);
    g_free((char *)kind->unit);
    g_free(kind);
}

GPtrArray *metric_list_new(void)
{
    return list_new(metric_kind_free);
}

MetricKind *metric_list_add(GPtrArray *list, const MetricKind *kind)
{
    MetricKind *known = metric_list_find(list, kind->name);
    if (known)
        return known;
    MetricKind *copy = g_memdup2(kind, sizeof *kind);
    copy->name = g_strdup(kind->name);
    copy->label = g_strdup(kind->label);
    copy->unit = g_strdup(kind->unit);
    g_ptr_array_add(list, copy);
    return copy;
}

MetricKind *metric_list_find(const GPtrArray *list, const char *name)
{
    FOR_EACH (MetricKind, kind, list)
        if (streq(kind->name, name))
            return kind;
    return NULL;
}

char *script_metric_name(const char *script, const char *metric)
{
    return g_strconcat(SCRIPT_PREFIX, script, ".", metric, NULL);
}

char *script_of_metric(const char *name, const char *metric)
{
    if (!g_str_has_prefix(name, SCRIPT_PREFIX))
        return NULL;
    const char *script = name + strlen(SCRIPT_PREFIX);
    const char *dot = strchr(script, '.');
    return dot && streq(dot + 1, metric) ? g_strndup(script, dot - script) : NULL;
}
