/* workload/observe.sh and its sampling, with small scripts in the place of pgbench and perf. */
#include "suite.h"

#include <math.h>
#include <sys/stat.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/units.h"
#include "workload/latency.h"
#include "workload/pgbench.h"
#include "workload/telemetry.h"

#define LONGEST_LINE "1023 9999999999 9999999 0 1800000000 999999\n"

/* Logs $2 transactions, whose latencies are 1, 2, 3... microseconds. */
#define WRITE_LOG "seq -f '0 1 %.0f 0 1800000000 1' \"$2\" >\"$1/log.1\" 2>/dev/null; "

static Facts *observe(const char *pgbench, int64_t count, int64_t log_bytes, int exit_code)
{
    g_autofree char *pid_file = scratch_file("postmaster.pid", "1\n");
    g_autofree char *home = g_path_get_dirname(pid_file);
    g_autofree char *folder = path_join(home, "run");
    g_autofree char *path = g_strdup_printf("PATH=%s/bin:%s", home, g_getenv("PATH"));
    const TelemetryRequest request = {folder,
                                      home,
                                      0.05,
                                      log_bytes,
                                      asset_text("runner/workload/latencies.awk"),
                                      &(DriverRun){.turns = 1}};
    g_autoptr(GPtrArray) argv = telemetry_command(
        &request, ARGV("sh", "-c", pgbench, "sh", folder, format_integer(count).text));
    const Command command = {.argv = argv_of(argv), .environment = ARGV(path)};

    g_autoptr(Process) process = process_start(&command, NULL);
    g_auto(Output) output = {0};
    g_assert_true(process_finish(process, "observing", 300, &output, NULL));
    g_assert_cmpstr(output.err, ==, "");
    g_assert_cmpint(output.exit_code, ==, exit_code);
    g_assert_false(file_exists(folder));
    g_assert_cmpuint(strlen(output.out), <, MIB);
    return telemetry_take_observed(&output);
}

/* Records the usage as that of a single transaction, in a new measurement of the trial. */
static const MeasurementRecord *record_usage(TrialRecord *trial, const Facts *observed)
{
    MeasurementRecord *measurement =
        record_add_measurement(record_add_start(record_add_boot(trial)));
    telemetry_record_usage(measurement, observed, 1, 1);
    return measurement;
}

static double metric_of(const Facts *observed, const char *name)
{
    g_autoptr(TrialRecord) trial = trial_record_new();
    return metrics_get(record_usage(trial, observed)->metrics, name);
}

static void install_perf(const char *line)
{
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\n"
                        "[ \"$6\" = -o ] || { echo '%s' >&2; exit; }\n"
                        "printf '# started\\n\\n%%s\\n' '%s' >\"$7\"; shift 8; exec \"$@\"\n",
                        line, line);
    g_autofree char *path = scratch_file("bin/perf", script);
    g_assert_cmpint(chmod(path, 0755), ==, 0);
}

TEST(observe, half_an_hour_at_300000_tps_logs_a_few_megabytes)
{
    const DriverRun run = {.clients = 256, .threads = 32, .seconds = 1800, .expected_tps = 3e5};
    const Sampling sampling = pgbench_sampling(&run);
    const double samples = 540e6 * sampling.rate;
    g_assert_cmpfloat_with_epsilon(samples, 100000, 1);
    g_assert_cmpfloat(samples * strlen(LONGEST_LINE), <, 5 * MIB);
    g_assert_cmpint(sampling.progress_seconds, ==, 1);
    g_assert_cmpint(sampling.log_bytes * run.threads, ==, 64 * MIB);
}

TEST(observe, the_same_run_fits_its_logs_without_a_warm_up)
{
    const DriverRun run = {
        .workload = &(Workload){0}, .clients = 256, .threads = 4, .seconds = 1800};
    const Sampling sampling = pgbench_sampling(&run);
    g_assert_cmpfloat(540e6 * sampling.rate * strlen(LONGEST_LINE), <,
                      (double)sampling.log_bytes * run.threads);
}

TEST(observe, a_rate_out_of_reach_does_not_thin_the_sample)
{
    Workload workload = {.rate = 1e6};
    const DriverRun run = {.workload = &workload, .clients = 2, .threads = 2, .seconds = 5};
    g_assert_cmpfloat(pgbench_sampling(&run).rate, ==, 1);
}

TEST(observe, a_short_fast_run_logs_a_thousand_lines_a_second_in_each_thread)
{
    const DriverRun run = {.clients = 2, .threads = 2, .seconds = 3, .expected_tps = 30000};
    g_assert_cmpfloat_with_epsilon(90000 * pgbench_sampling(&run).rate, 6000, 1);
}

TEST(observe, short_runs_log_everything_and_long_ones_fewer_progress_lines)
{
    Workload workload = {.transactions = 1000};
    DriverRun run = {.workload = &workload, .clients = 4, .threads = 2};
    g_assert_cmpfloat(pgbench_sampling(&run).rate, ==, 1);
    workload.transactions = G_MAXINT;
    g_assert_cmpfloat_with_epsilon(pgbench_sampling(&run).rate * 4 * G_MAXINT, 100000, 1);
    run.seconds = 86400;
    g_assert_cmpint(run.seconds / pgbench_sampling(&run).progress_seconds, ==, 1800);
}

TEST(observe, a_large_log_comes_back_as_a_small_histogram)
{
    g_autoptr(Facts) facts =
        observe(WRITE_LOG "echo '0 2 failed 0 1 1' >\"$1/log.1.1\"", 1000000, 64 * MIB, 0);
    g_autoptr(Latencies) latencies = latencies_parse(facts_text(facts, FACT_LATENCIES));
    g_assert_cmpfloat(latencies->samples, ==, 1000000);
    g_assert_cmpuint(latencies->buckets->len, ==, 9999 + 9000 + 9000 + 1);
    g_assert_true(latencies_are_whole(latencies, 1001000));
    g_assert_cmpfloat_with_epsilon(latencies_percentile_ms(latencies, 50), 500, 0.002);
    g_assert_cmpfloat_with_epsilon(latencies_percentile_ms(latencies, 99.9), 999, 0.002);
    g_assert_cmpfloat(metric_of(facts, METRIC_CPU_PGBENCH), >, 0);
}

TEST(observe, a_log_stops_at_its_limit_and_the_run_goes_on)
{
    g_autoptr(Facts) facts =
        observe(WRITE_LOG "[ $? = 1 ] && [ $(wc -c <\"$1/log.1\") = 1048576 ]", 1000000, MIB, 0);
    g_autoptr(Latencies) latencies = latencies_parse(facts_text(facts, FACT_LATENCIES));
    g_assert_cmpfloat(latencies->samples, >, 0);
    g_assert_false(latencies_are_whole(latencies, 1000000));
}

TEST(observe, page_tables_are_read_during_the_run_and_its_exit_code_is_kept)
{
    g_autoptr(Facts) facts =
        observe("until grep -qs PageTables \"$1/during\"; do sleep 0.05; done; exit 2", 0, MIB, 2);
    g_autoptr(TrialRecord) trial = trial_record_new();
    g_assert_cmpfloat(metric_of(facts, METRIC_PAGE_TABLES), >, 0);
    g_assert_cmpfloat(metric_of(facts, METRIC_SWITCHES_PER_TX), >, 0);
    g_assert_cmpint(record_usage(trial, facts)->cpus, >=, 1);
}

TEST(observe, tlb_misses_need_a_perf_with_counters)
{
    install_perf("<not supported>,,dTLB-load-misses,0,100.00,,");
    g_autoptr(Facts) without = observe("true", 0, MIB, 0);
    g_assert_true(isnan(metric_of(without, METRIC_TLB_MISSES_PER_TX)));

    install_perf("12345678901,,dTLB-load-misses,2000,100.00,,");
    g_autoptr(Facts) with = observe("true", 0, MIB, 0);
    g_assert_cmpfloat(metric_of(with, METRIC_TLB_MISSES_PER_TX), ==, 12345678901);
}
