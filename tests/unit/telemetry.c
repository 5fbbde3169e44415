#include "suite.h"

#include <math.h>

#include "base/file.h"
#include "base/metrics.h"
#include "sample_campaign.h"
#include "store/store.h"
#include "workload/pgbench.h"
#include "workload/telemetry.h"

static const char summary[] = "number of transactions actually processed: 100\n"
                              "number of failed transactions: 3 (2.913%)\n"
                              "latency average = 0.250 ms\n"
                              "tps = 10.0 (without initial connection time)\n";

static const char messages[] = "progress: 1.0 s, 12.5 tps, lat 0.240 ms stddev 0.1, 0 failed\n"
                               "NOTICE:  something else\n"
                               "progress: 2.0 s, 0.0 tps, lat -nan ms stddev -nan\n";

/* Backend 12 is reaped in between, and its counts move to the postmaster's. */
static const char observed[] =
    "==> machine before <==\n100.00 0\ncpu  1 0 1 500 10 0 0 7 0 0\ncpu0 1\ncpu1 1\n"
    "ctxt 1000\npswpin 5\npswpout 6\n"
    "==> machine after <==\n110.00 0\ncpu  9 0 9 800 110 0 0 107 0 0\ncpu0 1\ncpu1 1\n"
    "ctxt 1400\npswpin 7\npswpout 16\n"
    "==> server before <==\n10 (postgres) S 1 0 0 0 0 0 100 0 0 0 5 5 0 0 20\n"
    "12 (a) b) S 10 0 0 0 0 0 40 0 0 0 30 20 0 0 20\n"
    "==> server after <==\n10 (postgres) S 1 0 0 0 0 0 100 230 0 10 5 5 730 320 20\n"
    "==> others before <==\nticks 7000\n==> others after <==\nticks 8500\n"
    "==> client <==\n20 (sh) S 1 0 0 0 0 0 1 1 0 0 0 0 300 200 20\n"
    "==> page tables <==\nPageTables:  900 kB\nPageTables:  1200 kB\nPageTables:  300 kB\n"
    "==> perf <==\n# started\n\n300,,cpu_core/dTLB-load-misses/\n200,,cpu_atom/dTLB-load-misses/\n"
    "==> kernel errors before <==\n<3>[ 1.0] I/O error\n"
    "==> kernel errors after <==\n<3>[ 1.0] I/O error\n<3>[ 105.0] I/O error\n"
    "==> latencies <==\n900 1 10\n200 1 90\n";

static MeasurementRecord *record_output(CampaignRecord *campaign, const char *out,
                                        const char *findings, ServerCounters counters)
{
    const TrialRecord *trial = sample_trial(campaign, "4k/mmap", 1, 100);
    const BootRecord *boot = trial->boots->pdata[0];
    MeasurementRecord *measurement = record_add_measurement(boot->starts->pdata[0]);
    g_autoptr(GPtrArray) scripts = g_ptr_array_new();
    g_ptr_array_add(scripts, &(Script){0});
    const DriverRun run = {
        .workload = &(Workload){.scripts = scripts}, .clients = 1, .threads = 1, .seconds = 10};
    g_autoptr(Facts) facts = facts_parse(findings);
    const DriverResult result = {.output = {.out = (char *)out, .err = (char *)messages},
                                 .observed = facts};
    pgbench_driver.record(&run, &result, measurement);
    const double transactions = metrics_get(measurement->metrics, METRIC_TRANSACTIONS);
    telemetry_record_usage(measurement, facts, 1, transactions);
    telemetry_record_counters(measurement, run.workload, &counters, transactions);
    return measurement;
}

static MeasurementRecord *record(CampaignRecord *campaign, const char *findings,
                                 ServerCounters counters)
{
    return record_output(campaign, summary, findings, counters);
}

TEST(telemetry, metrics_follow_from_what_was_observed)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const MeasurementRecord *run =
        record(campaign, observed, (ServerCounters){400, 300, 0, 800, .checkpoints = 1});
    const struct {
        const char *name;
        double value;
    } expected[] = {
        {METRIC_TPS, 10},
        {METRIC_FAILED, 3},
        {METRIC_LATENCY_P50, 0.2},
        {METRIC_LATENCY_P95, 0.9},
        {METRIC_CPU_PER_TX, 100000},
        {METRIC_FAULTS_PER_TX, 2},
        {METRIC_SWITCHES_PER_TX, 4},
        {METRIC_TLB_MISSES_PER_TX, 5},
        {METRIC_PAGE_TABLES, 1200},
        {METRIC_SWAPPED_IN, 2},
        {METRIC_SWAPPED_OUT, 10},
        {METRIC_CPU_BUSY, 75},
        {METRIC_CPU_STEAL, 5},
        {METRIC_CPU_PGBENCH, 25},
        {METRIC_CPU_OTHERS, 150},
        {METRIC_BUFFER_HITS, 75},
        {METRIC_WAL_PER_TX, 8},
        {METRIC_CHECKPOINTS, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat_with_epsilon(metrics_get(run->metrics, expected[i].name),
                                       expected[i].value, 0.001);
    FOR_EACH (const Metric, metric, run->metrics)
        g_assert_nonnull(metric_kind(metric->name));
    g_assert_true(isnan(metrics_get(run->metrics, METRIC_LATENCY_P999)));
    g_assert_cmpint(run->cpus, ==, 2);
    g_assert_false(run->writes);
}

TEST(telemetry, every_checkpoint_that_overlaps_a_run_counts)
{
    /* The count of those begun, the position of the last that ended, and whether one is running. */
    static const struct {
        int before[3], after[3], overlapping;
    } cases[] = {
        {{4, 100, 0}, {4, 100, 0}, 0}, {{4, 100, 0}, {6, 100, 0}, 0}, /* skipped */
        {{4, 100, 1}, {4, 100, 1}, 1}, {{4, 100, 1}, {4, 200, 0}, 1},
        {{4, 100, 0}, {4, 100, 1}, 1}, /* not yet counted */
        {{4, 100, 1}, {5, 200, 1}, 2}, {{4, 100, 0}, {7, 400, 0}, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const int *a = cases[i].before, *b = cases[i].after;
        const ServerCounters growth = server_counters_growth(
            &(ServerCounters){
                .checkpoints = a[0], .last_checkpoint_lsn = a[1], .is_checkpointing = a[2]},
            &(ServerCounters){
                .checkpoints = b[0], .last_checkpoint_lsn = b[1], .is_checkpointing = b[2]});
        g_assert_cmpfloat(growth.checkpoints, ==, cases[i].overlapping);
    }
}

TEST(telemetry, what_was_not_observed_is_absent)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const ServerCounters reset = server_counters_growth(
        &(ServerCounters){1, 1, 1, 1, .checkpoints = 1, .full_page_images = 1},
        &(ServerCounters){0});
    const MeasurementRecord *run = record(campaign, "", reset);
    g_assert_cmpuint(run->metrics->len, ==, 4); /* pgbench's summary */
    g_assert_cmpint(run->cpus, ==, 0);
    g_assert_true(run->writes);
}

TEST(telemetry, progress_and_new_kernel_errors_are_stored)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    record(campaign, observed, (ServerCounters){.rows_written = 1});
    g_autofree char *file = scratch_file("other", "");
    g_autofree char *folder = g_path_get_dirname(file);
    store_close(store_create(folder, campaign, NULL));

    g_autoptr(CampaignRecord) read = store_read(folder, NULL);
    const TrialRecord *trial = read->trials->pdata[0];
    const BootRecord *boot = trial->boots->pdata[0];
    const StartRecord *start = boot->starts->pdata[0];
    const MeasurementRecord *run = start->measurements->pdata[start->measurements->len - 1];
    g_assert_true(run->writes);
    g_assert_cmpuint(run->kernel_errors->len, ==, 1);
    g_assert_cmpstr(run->kernel_errors->pdata[0], ==, "[ 105.0] I/O error");
    g_assert_cmpuint(run->progress->len, ==, 2);
    const ProgressPoint *busy = run->progress->pdata[0];
    const ProgressPoint *stalled = run->progress->pdata[1];
    g_assert_cmpfloat(busy->tps, ==, 12.5);
    g_assert_cmpfloat(busy->latency_ms, ==, 0.24);
    g_assert_cmpfloat(stalled->seconds, ==, 2);
    g_assert_true(isnan(stalled->latency_ms));
}

TEST(telemetry, progress_lines_do_not_crowd_out_an_error)
{
    g_autofree char *lines = pgbench_complaints(&(Output){.err = (char *)messages});
    g_assert_cmpstr(lines, ==, "NOTICE:  something else");
}

TEST(telemetry, latencies_that_contradict_the_throughput_are_left_out)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const MeasurementRecord *run =
        record_output(campaign, "latency average = 0.000 ms\ntps = 33140 (without\n", observed,
                      (ServerCounters){0});
    g_assert_cmpfloat(metrics_get(run->metrics, METRIC_TPS), ==, 33140);
    g_assert_true(isnan(metrics_get(run->metrics, METRIC_LATENCY)));
    g_assert_true(isnan(((const ProgressPoint *)run->progress->pdata[0])->latency_ms));
}

TEST(telemetry, only_a_finished_transaction_is_progress)
{
    g_assert_true(pgbench_shows_progress(messages));
    g_assert_true(pgbench_shows_progress("progress: 60.0 s, 0.0 tps, lat 59000.100 ms stddev 0\n"));
    g_assert_false(pgbench_shows_progress("progress: 1.0 s, 0.0 tps, lat 0.000 ms stddev 0.000\n"));
    g_assert_false(pgbench_shows_progress("progress: 1.0 s, 0.0 tps, lat -nan ms stddev -nan\n"));
    g_assert_false(pgbench_shows_progress("NOTICE:  progress: lat 1\n"));
}
