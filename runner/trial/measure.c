#include "trial/measure.h"

#include <glib/gstdio.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "probe/kernel_proof.h"
#include "probe/segment.h"
#include "trial/cache_state.h"
#include "trial/hooks.h"
#include "trial/trial_machine.h"
#include "workload/pgbench_failure.h"
#include "workload/pgbench_output.h"
#include "workload/pgbench_proof.h"
#include "workload/telemetry.h"

/* "browse.sql, order.sql", as the user named them. */
static char *script_names(const Workload *workload)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const Script, script, workload->scripts)
        strings_add_once(names, script->builtin ?: script->path);
    return strings_join(names, ", ");
}

static int64_t server_log_bytes(const Trial *trial)
{
    GStatBuf log;
    return g_stat(trial->server->log, &log) == 0 ? log.st_size : 0;
}

static bool will_repeat(const Trial *trial, const Output *output, int64_t earlier_log_bytes)
{
    g_autofree char *tail = file_read_tail(trial->server->log);
    const int64_t older_bytes =
        (int64_t)strlen(tail) - (server_log_bytes(trial) - earlier_log_bytes);
    return pgbench_failure_will_repeat(output, tail + CLAMP(older_bytes, 0, (int64_t)strlen(tail)));
}

/* `observed` is NULL for a warm-up. */
static bool run_pgbench(Trial *trial, const PgbenchRun *run, const char *log, GPtrArray *proof,
                        Output *output, char **observed, GError **error)
{
    g_autofree char *path = log_path(trial, log);
    const int64_t log_bytes = server_log_bytes(trial);
    const double began = now();
    const bool finished = observed
                              ? pgbench_measure(trial->server, run, path, output, observed, error)
                              : pgbench_run(trial->server, run, path, output, error);
    /* Its own account, where it gave one, leaves out the time spent observing. */
    trial->record->pgbench_seconds +=
        fmin(now() - began, pgbench_parse(output->out ?: "").elapsed_seconds);
    if (!finished)
        return false;

    prove_pgbench(run, output, proof);
    if (proof_holds(proof, "pgbench did not complete", error))
        return true;
    trial->will_repeat = will_repeat(trial, output, log_bytes);
    g_autofree char *scripts = script_names(run->workload);
    g_prefix_error(error, "while %s with %s: ", trial->phase, scripts);
    g_autofree char *lines = pgbench_complaints(output);
    return error_quote(error, lines);
}

static bool warm_up(Trial *trial, PgbenchRun run, double *tps, GError **error)
{
    run.seconds = run.workload->warmup_seconds;
    if (run.seconds == 0)
        return true;
    enter_phase(trial, "warming up");
    /* With the same seed, it would cache the very rows that the measurement reads first. */
    run.random_seed++;

    g_autofree char *log = log_name(trial, "warmup", trial->measurement_count);
    g_autoptr(GPtrArray) proof = proof_new();
    g_auto(Output) output = {0};
    if (!run_pgbench(trial, &run, log, proof, &output, NULL, error))
        return false;
    *tps = pgbench_parse(output.out).tps;
    return true;
}

static bool read_counters(PGconn *connection, ServerCounters *counters, GError **error)
{
    if (connection && server_counters_read(connection, counters, error))
        return true;
    g_prefix_error(error, "reading the server's statistics: ");
    return false;
}

/* Connects each time, since an idle session would take a connection slot from pgbench. */
static bool read_counters_before(const Trial *trial, ServerCounters *counters, GError **error)
{
    g_autoptr(PGconn) connection = server_connect(trial->server, error);
    return read_counters(connection, counters, error);
}

/* In a new session: a workload may have changed what one gets, as with ALTER ROLE. */
static bool check_again(Trial *trial, const Workload *workload, MeasurementRecord *measurement,
                        ServerCounters *counters, GError **error)
{
    enter_phase(trial, "checking again");
    g_autoptr(Process) asked = ask_server_facts(trial, error);
    if (!asked)
        return false;
    g_autoptr(PGconn) connection = server_connect(trial->server, error);
    if (!read_counters(connection, counters, error))
        return false;
    g_autoptr(ServerSettings) settings =
        check_settings(trial, workload, connection, measurement->proof, error);
    g_autoptr(Facts) facts = settings ? facts_await(trial->shell, asked, error) : NULL;
    if (!facts)
        return false;

    const Variant *variant = trial->variant;
    const Segment segment = segment_find_beside(facts, trial->idle_shared_bytes);
    GPtrArray *proof = measurement->proof;
    proof_compare(proof, "boot id", trial->boot->boot_id, facts_text(facts, FACT_BOOT_ID));
    if (!variant->on_running_kernel)
        prove_kernel_state(facts, &variant->expected, proof);
    prove_segment(&segment, &variant->expected, proof);
    machine_record_measurement(trial, facts, measurement);
    telemetry_record_pages(measurement, variant, facts);
    return proof_holds(proof, "the configuration did not last through the measurement", error);
}

static MeasurementRecord *begin_measurement(const Trial *trial, const PgbenchRun *run)
{
    MeasurementRecord *measurement = record_add_measurement(trial->start);
    measurement->workload = g_strdup(run->workload->name);
    measurement->script = g_strdup(scripts_only_builtin(run->workload->scripts));
    measurement->scale = run->scale;
    measurement->clients = run->clients;
    measurement->threads = run->threads;
    measurement->log = log_name(trial, "pgbench", trial->measurement_count);
    return measurement;
}

static bool measure(Trial *trial, const PgbenchRun *run, Hooks *hooks, GError **error)
{
    enter_phase(trial, "measuring");
    MeasurementRecord *measurement = begin_measurement(trial, run);
    g_auto(Output) output = {0};
    g_autofree char *observed = NULL;
    ServerCounters before, after;
    machine_note_other_campaign(trial);
    if (!read_counters_before(trial, &before, error) || !hooks_start_during(hooks, error) ||
        !run_pgbench(trial, run, measurement->log, measurement->proof, &output, &observed, error) ||
        !hooks_stop_during(hooks, error) ||
        !check_again(trial, run->workload, measurement, &after, error))
        return false;

    machine_note_other_campaign(trial);
    const ServerCounters growth = server_counters_growth(&before, &after);
    telemetry_record_run(measurement, run, &output, observed, &growth);
    return true;
}

static bool prewarm(Trial *trial, const PgbenchRun *run, GError **error)
{
    if (run->workload->cache != CACHE_PREWARMED)
        return true;
    enter_phase(trial, "prewarming");
    return cache_state_prewarm(trial->server, run->scale, trial->start->proof, error);
}

bool warm_up_and_measure(Trial *trial, PgbenchRun run, GError **error)
{
    trial->measurement_count++;
    Hooks hooks = {.trial = trial, .run = &run};
    const bool measured =
        prewarm(trial, &run, error) && warm_up(trial, run, &run.expected_tps, error) &&
        hooks_run(&hooks, HOOK_BEFORE, error) && measure(trial, &run, &hooks, error) &&
        hooks_run(&hooks, HOOK_AFTER, error);
    return hooks_finish(&hooks, measured ? error : NULL) && measured;
}
