/* Judges a run of pgbench by its output, and turns a complete run into metrics. */
#include "workload/pgbench.h"

#include <math.h>

#include "base/metrics.h"
#include "base/text.h"
#include "base/units.h"
#include "workload/latency.h"
#include "workload/telemetry.h"

#define QUOTED_LINES 3
#define EXIT_CANNOT_BEGIN 1
#define EXIT_ABORTED 2
/* This share is far from 1 because some clients finish early in a run by count. */
#define LEAST_LATENCY_SHARE 0.25
/* pgbench prints the latency limit with one decimal. */
#define LIMIT_ROUNDING_MS 0.051

/*
 * These SQLSTATEs show a mistake in the workload: an unsupported feature, a missing schema, bad
 * syntax or names, or a write to a read-only server.
 */
#define PERMANENT_ERRORS "0A...|3F...|42...|25006"
/*
 * These SQLSTATEs may not recur: conflicts, a lack of resources other than connection slots, locks,
 * timeouts, shutdowns, I/O errors, and the server's own faults.
 */
#define TRANSIENT_ERRORS "40...|53[^3]..|55...|57...|58...|XX..."

char *pgbench_complaints(const Output *output)
{
    const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
    /* The first complaint is the cause. An error that it quotes may go on for a few lines. */
    g_autoptr(GRegex) complaint =
        g_regex_new("^(?:" PGBENCH_COMPLAINT_LINE ").*(?:\\n(?!" PGBENCH_PROGRESS_LINE
                    "|" PGBENCH_SERVER_MESSAGE ").+){0," G_STRINGIFY(QUOTED_LINES) "}",
                    flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(complaint, output->err, 0, &match))
        return g_match_info_fetch(match, 0);

    g_autoptr(GRegex) progress = g_regex_new("^" PGBENCH_PROGRESS_LINE ".*\\n", flags, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(progress, output->err, -1, 0, "", 0, NULL);
    return relevant_lines(rest, NULL, QUOTED_LINES);
}

static void prove_count(GPtrArray *proof, const char *subject, int64_t expected, double observed)
{
    proof_compare(proof, subject, format_integer(expected).text,
                  isnan(observed) ? NULL : format_integer(llround(observed)).text);
}

/*
 * A script can print any text, so the exit code decides. Up to version 11, however, pgbench exits
 * with 0 after an abort. Its count of transactions then shows the abort, but a timed run has no
 * count to reach, and shows it only by a complaint.
 */
static bool was_aborted(const DriverRun *run, const Output *output, const PgbenchSummary *summary)
{
    if (output->exit_code != 0)
        return strstr(output->err, PGBENCH_RUN_ABORTED) != NULL;
    return run->seconds && !summary->from_version_14 &&
           g_regex_match_simple("^" PGBENCH_CLIENT_ABORTED, output->err,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static void prove_options(const Workload *workload, const PgbenchSummary *summary, GPtrArray *proof)
{
    /* pgbench prints no maximum where there is none, but it does count the retries then. */
    if (workload->max_tries == UNLIMITED_TRIES)
        proof_compare(proof, "pgbench tries", "unlimited",
                      isnan(summary->most_tries) && summary->retries >= 0 ? "unlimited"
                                                                          : "limited");
    else if (workload->max_tries)
        prove_count(proof, "pgbench tries", workload->max_tries, summary->most_tries);
    if (workload->latency_limit_ms > 0) {
        g_autofree char *expected = g_strdup_printf("%g ms", workload->latency_limit_ms);
        g_autofree char *observed = g_strdup_printf("%g ms", summary->latency_limit_ms);
        proof_add(proof, "pgbench latency limit", expected,
                  isnan(summary->latency_limit_ms) ? NULL : observed,
                  fabs(summary->latency_limit_ms - workload->latency_limit_ms) < LIMIT_ROUNDING_MS);
    }
    if (workload->partitions && scripts_have_builtin(workload->scripts))
        prove_count(proof, "pgbench partitions", workload->partitions, summary->partitions);
}

/* An aborted run still prints a tps, so a tps alone proves nothing. */
static void add_checks(const DriverRun *run, const Output *output, GPtrArray *proof)
{
    const PgbenchSummary summary = pgbench_parse(output->out);
    const bool aborted = was_aborted(run, output, &summary);
    prove_count(proof, "pgbench exit code", 0, output->exit_code);
    /* Under a low rate, a short warm-up may rightly end before any transaction is due. */
    if (run->is_warm_up && !aborted && summary.processed == 0)
        return;
    proof_compare(proof, "pgbench run", "complete",
                  aborted           ? "aborted"
                  : summary.tps > 0 ? "complete"
                                    : "no result");
    if (aborted || !(summary.tps > 0))
        return;

    prove_count(proof, "pgbench clients", run->clients, summary.clients);
    prove_count(proof, "pgbench scale", run->scale, summary.scale);
    if (run->workload->rate > 0)
        proof_compare(proof, "pgbench rate", "limited", summary.throttled ? "limited" : "free");
    prove_options(run->workload, &summary, proof);
    /* Whoever stops an open-ended run proves its length. */
    if (run->is_open_ended)
        return;
    if (run->seconds) {
        g_autofree char *expected = g_strdup_printf("%d s", run->seconds);
        g_autofree char *observed = g_strdup_printf("%.1f s", summary.elapsed_seconds);
        proof_add(proof, "pgbench duration", expected, observed,
                  !isnan(summary.elapsed_seconds) &&
                      pgbench_ran_for(&summary, run->seconds, run->workload->rate));
    } else {
        prove_count(proof, "pgbench transactions",
                    (int64_t)run->workload->transactions * run->clients, pgbench_tried(&summary));
    }
}

bool pgbench_prove(const DriverRun *run, const DriverResult *result, GPtrArray *proof,
                   GError **error)
{
    add_checks(run, &result->output, proof);
    if (proof_holds(proof, "pgbench did not complete", error))
        return true;
    g_autofree char *lines = pgbench_complaints(&result->output);
    return error_quote(error, lines);
}

/* initdb.sh sets a log_line_prefix in which the SQLSTATE follows the process id. */
static bool logs_any(const char *server_log, const char *codes)
{
    g_autofree char *pattern = g_strdup_printf("^[^[\\n]+\\[\\d+\\] (%s) (ERROR|FATAL):", codes);
    return g_regex_match_simple(pattern, server_log, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool pgbench_will_repeat(const DriverResult *result, const char *server_log)
{
    const Output *output = &result->output;
    if (output->exit_code != EXIT_CANNOT_BEGIN && output->exit_code != EXIT_ABORTED)
        return false;
    if (logs_any(server_log, TRANSIENT_ERRORS))
        return false;
    /* Other errors may depend on a random value, unless not even one transaction got through. */
    return logs_any(server_log, PERMANENT_ERRORS) || !(pgbench_parse(output->out).processed > 0);
}

static double number_matched(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtod(text, NULL);
}

static void record_progress(MeasurementRecord *measurement, const char *messages)
{
    g_autoptr(GRegex) regex = g_regex_new("^progress: ([0-9.]+) s, ([0-9.]+) tps, lat (\\S+) ms",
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
    telemetry_add(measurement, METRIC_LATENCY_P50, latencies_percentile_ms(latencies, 50));
    telemetry_add(measurement, METRIC_LATENCY_P95, latencies_percentile_ms(latencies, 95));
    telemetry_add(measurement, METRIC_LATENCY_P99, latencies_percentile_ms(latencies, 99));
    telemetry_add(measurement, METRIC_LATENCY_P999, latencies_percentile_ms(latencies, 99.9));
    telemetry_add(measurement, METRIC_LATENCY_SAMPLES, latencies->samples);
}

/*
 * Clients that never pause are always in a transaction, so the mean latency must be near
 * clients / tps. pgbench 15 can print a mean near 0 for a fast script, and then all its latencies
 * are wrong.
 */
static bool latencies_are_possible(const DriverRun *run, const PgbenchSummary *summary)
{
    const double implied_ms = 1000 * run->clients / summary->tps;
    return run->workload->rate > 0 || run->workload->reconnect || summary->failed > 0 ||
           !(summary->latency_ms < LEAST_LATENCY_SHARE * implied_ms);
}

static void record_limits(MeasurementRecord *measurement, const PgbenchSummary *summary)
{
    const double due = pgbench_tried(summary);
    telemetry_add(measurement, METRIC_RETRIED, summary->retried);
    telemetry_add(measurement, METRIC_RETRIES, summary->retries);
    telemetry_add(measurement, METRIC_SKIPPED, summary->skipped);
    telemetry_add(measurement, METRIC_LATE, summary->late);
    telemetry_add(measurement, METRIC_RETRIED_SHARE, 100 * summary->retried / due);
    telemetry_add(measurement, METRIC_SKIPPED_SHARE, 100 * summary->skipped / due);
    /* A transaction that was skipped or failed did not meet the limit either. */
    telemetry_add(measurement, METRIC_LATE_SHARE,
                  100 * (due - summary->processed + summary->late) / due);
}

static void add_for_script(MeasurementRecord *measurement, const Script *script, const char *metric,
                           double value)
{
    g_autofree char *name = script_metric_name(script->name, metric);
    telemetry_add(measurement, name, value);
}

/*
 * pgbench's threads add to a script's counts without a lock, and lose a few. Each script therefore
 * gets its share of the whole tps, which also makes the parts add up under `reconnect`.
 */
static void record_scripts(MeasurementRecord *measurement, const GPtrArray *scripts,
                           const char *output)
{
    g_autofree PgbenchScript *parts = g_new(PgbenchScript, scripts->len);
    double sum = 0;
    for (unsigned i = 0; i < scripts->len; i++) {
        parts[i] = pgbench_parse_part(output, i);
        sum += fmax(parts[i].tps, 0);
    }
    const double tps = metrics_get(measurement->metrics, METRIC_TPS);
    const bool has_latency = !isnan(metrics_get(measurement->metrics, METRIC_LATENCY));
    for (unsigned i = 0; i < scripts->len; i++) {
        const Script *script = scripts->pdata[i];
        add_for_script(measurement, script, METRIC_TPS, tps * fmax(parts[i].tps, 0) / sum);
        add_for_script(measurement, script, METRIC_LATENCY,
                       has_latency ? parts[i].latency_ms : NAN);
        add_for_script(measurement, script, METRIC_FAILED, parts[i].failed);
    }
}

void pgbench_record(const DriverRun *run, const DriverResult *result,
                    MeasurementRecord *measurement)
{
    const PgbenchSummary summary = pgbench_parse(result->output.out);
    /* Up to version 13, pgbench's own tps leaves out the very time that `reconnect` is about. */
    const bool omits_reconnecting =
        run->workload->reconnect && summary.tps_kind == TPS_WITHOUT_CONNECTING;
    telemetry_add(measurement, METRIC_TPS,
                  omits_reconnecting ? summary.processed / summary.elapsed_seconds : summary.tps);
    telemetry_add(measurement, METRIC_TRANSACTIONS, summary.processed);
    telemetry_add(measurement, METRIC_FAILED, summary.failed);
    record_limits(measurement, &summary);
    record_progress(measurement, result->output.err);

    if (latencies_are_possible(run, &summary)) {
        telemetry_add(measurement, METRIC_LATENCY, summary.latency_ms);
        record_latencies(measurement, result->observed,
                         summary.processed * pgbench_sampling(run).rate);
    } else {
        FOR_EACH (ProgressPoint, point, measurement->progress)
            point->latency_ms = NAN;
    }
    if (run->workload->scripts->len > 1)
        record_scripts(measurement, run->workload->scripts, result->output.out);
}
