#include "workload/telemetry.h"

#include <math.h>

#include "base/metrics.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/segment.h"
#include "workload/latency.h"
#include "workload/pgbench_output.h"
#include "workload/sampling.h"
#include "workload/usage.h"

#define SMALLEST_HUGE_PAGE (2 * MIB)
/* Far from 1: in a run by count, some clients finish early. */
#define LEAST_LATENCY_SHARE 0.25

/* What was not observed is NAN by now, also after arithmetic, and is left out. */
static void put(MeasurementRecord *measurement, const char *name, double value)
{
    if (isfinite(value))
        metrics_add(measurement->metrics, name, value);
}

/* Clamped, since part and whole come from clocks with different ticks. */
static double percent_of(double part, double whole)
{
    return whole > 0 ? CLAMP(100 * part / whole, 0, 100) : NAN;
}

static double number_matched(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtod(text, NULL);
}

static void record_progress(MeasurementRecord *measurement, const char *messages)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^" PGBENCH_PROGRESS "([0-9.]+) s, ([0-9.]+) tps, lat (\\S+) ms",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        const double tps = number_matched(match, 2);
        record_add_progress(measurement, (ProgressPoint){number_matched(match, 1), tps,
                                                         tps > 0 ? number_matched(match, 3) : NAN});
    }
}

static void record_latencies(MeasurementRecord *measurement, const Facts *observed,
                             double expected_samples)
{
    g_autoptr(Latencies) latencies = latencies_parse(facts_text(observed, FACT_LATENCIES) ?: "");
    if (!latencies_are_whole(latencies, expected_samples))
        return;
    put(measurement, METRIC_LATENCY_P50, latencies_percentile_ms(latencies, 50));
    put(measurement, METRIC_LATENCY_P95, latencies_percentile_ms(latencies, 95));
    put(measurement, METRIC_LATENCY_P99, latencies_percentile_ms(latencies, 99));
    put(measurement, METRIC_LATENCY_P999, latencies_percentile_ms(latencies, 99.9));
    put(measurement, METRIC_LATENCY_SAMPLES, latencies->samples);
}

static void record_usage(MeasurementRecord *measurement, const Facts *observed, double transactions)
{
    const Usage usage = usage_find(observed);
    const double busy_seconds = usage.cpu_seconds - usage.idle_seconds - usage.stolen_seconds;
    measurement->cpus = usage.cpus;
    /* A run shorter than the kernel's tick has no CPU time to show. */
    if (usage.server_seconds > 0)
        put(measurement, METRIC_CPU_PER_TX, 1e6 * usage.server_seconds / transactions);
    put(measurement, METRIC_FAULTS_PER_TX, usage.server_page_faults / transactions);
    put(measurement, METRIC_SWITCHES_PER_TX, usage.context_switches / transactions);
    put(measurement, METRIC_TLB_MISSES_PER_TX, usage.tlb_misses / transactions);
    put(measurement, METRIC_PAGE_TABLES, usage.page_tables_kb);
    put(measurement, METRIC_SWAPPED_IN, usage.swapped_in_pages);
    put(measurement, METRIC_SWAPPED_OUT, usage.swapped_out_pages);
    put(measurement, METRIC_CPU_BUSY, percent_of(busy_seconds, usage.cpu_seconds));
    put(measurement, METRIC_CPU_STEAL, percent_of(usage.stolen_seconds, usage.cpu_seconds));
    put(measurement, METRIC_CPU_PGBENCH, percent_of(usage.pgbench_seconds, usage.cpu_seconds));
    usage_add_kernel_errors(observed, measurement->kernel_errors);
}

static void record_counters(MeasurementRecord *measurement, const ServerCounters *counters,
                            double transactions)
{
    put(measurement, METRIC_BUFFER_HITS,
        percent_of(counters->blocks_hit, counters->blocks_fetched));
    put(measurement, METRIC_WAL, counters->wal_bytes);
    put(measurement, METRIC_WAL_PER_TX, counters->wal_bytes / transactions);
    put(measurement, METRIC_ROWS_WRITTEN, counters->rows_written);
    put(measurement, METRIC_CHECKPOINTS, counters->checkpoints);
}

/*
 * Clients that never pause are always in a transaction, so the mean must be near clients / tps.
 * pgbench 15 can print one near 0 for a fast script, whose latencies are then all wrong.
 */
static bool latencies_are_possible(const PgbenchRun *run, const PgbenchSummary *summary)
{
    const double implied_ms = 1000 * run->clients / summary->tps;
    return run->rate || run->reconnect || summary->failed > 0 ||
           !(summary->latency_ms < LEAST_LATENCY_SHARE * implied_ms);
}

void telemetry_record_run(MeasurementRecord *measurement, const PgbenchRun *run,
                          const Output *output, const char *observed,
                          const ServerCounters *counters)
{
    const PgbenchSummary summary = pgbench_parse(output->out);
    /* Up to version 13, pgbench's own tps leaves out the very time that `reconnect` is about. */
    const bool omits_reconnecting = run->reconnect && summary.tps_kind == TPS_WITHOUT_CONNECTING;
    put(measurement, METRIC_TPS,
        omits_reconnecting ? summary.processed / summary.elapsed_seconds : summary.tps);
    put(measurement, METRIC_TRANSACTIONS, summary.processed);
    put(measurement, METRIC_FAILED, summary.failed);
    record_progress(measurement, output->err);

    g_autoptr(Facts) facts = facts_parse(observed);
    if (latencies_are_possible(run, &summary)) {
        put(measurement, METRIC_LATENCY, summary.latency_ms);
        record_latencies(measurement, facts, summary.processed * sampling_for(run).rate);
    } else {
        FOR_EACH (ProgressPoint, point, measurement->progress)
            point->latency_ms = NAN;
    }
    record_usage(measurement, facts, summary.processed);
    record_counters(measurement, counters, summary.processed);
    measurement->writes = isnan(counters->rows_written) ? workload_may_write(run->workload)
                                                        : counters->rows_written > 0;
}

static double shared_thp_count(const Facts *facts)
{
    g_autofree char *size = line_after(facts_text(facts, FACT_MEMINFO) ?: "", "ShmemHugePages:");
    int64_t bytes;
    return size && parse_size(size, &bytes) ? (double)bytes / SMALLEST_HUGE_PAGE : NAN;
}

void telemetry_record_pages(MeasurementRecord *measurement, const Variant *variant,
                            const Facts *facts)
{
    const Segment segment = segment_find(facts);
    if (segment.page_kb * KIB < SMALLEST_HUGE_PAGE) {
        put(measurement, METRIC_HUGE_PAGES,
            variant->expected.segment_on_thp ? shared_thp_count(facts) : 0);
        put(measurement, METRIC_ROUNDING, 0);
        return;
    }
    put(measurement, METRIC_HUGE_PAGES, (double)segment.bytes / (double)(segment.page_kb * KIB));
    if (!variant->segment_is_estimate)
        put(measurement, METRIC_ROUNDING,
            (double)MAX(segment.bytes - variant->segment_bytes, 0) / KIB);
}
