#include "trial/trial_phases.h"

#include <glib/gstdio.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "probe/machine_facts.h"
#include "workload/telemetry.h"

/* The driver must run alike for every variant, even where `vm.cpus` is a factor. */
static int fewest_cpus(const TrialContext *context)
{
    if (context->target->cpus)
        return context->target->cpus;
    int cpus = G_MAXINT;
    FOR_EACH (const Variant, variant, context->plan->variants)
        cpus = MIN(cpus, variant->asked->vm.cpus);
    return cpus;
}

static DriverRun run_for(const Trial *trial, const Step *step)
{
    const Workload *workload = step->workload;
    const uint32_t seed =
        ((uint32_t)trial->context->plan->seed * 10007 + trial->record->round) * 10007 +
        trial->measurement_count;
    return (DriverRun){
        .workload = workload,
        .scale = step->scale,
        .clients = step->clients,
        .threads = MIN(workload->threads ?: fewest_cpus(trial->context), step->clients),
        .seconds = workload->duration_seconds,
        /* The seed is even, and the warm-up takes the odd one after it. */
        .random_seed = 2 * (int64_t)seed,
        .expected_tps = workload->rate,
    };
}

/* Lists the scripts as the user named them, such as "browse.sql, order.sql". */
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

/* Returns the end of what the server has logged since its log had that size. */
static char *server_log_since(const Trial *trial, int64_t earlier_bytes)
{
    g_autofree char *tail = file_read_tail(trial->server->log);
    const int64_t length = (int64_t)strlen(tail);
    const int64_t older_bytes = length - (server_log_bytes(trial) - earlier_bytes);
    return g_strdup(tail + CLAMP(older_bytes, 0, length));
}

static bool run_and_prove(Trial *trial, DriverRunner *runner, const DriverRun *run, const char *log,
                          GPtrArray *proof, DriverResult *result, GError **error)
{
    g_autofree char *path = log_path(trial, log);
    const int64_t log_bytes = server_log_bytes(trial);
    const double began = now();
    result->seconds = NAN;
    const bool finished = runner(trial->server, run, path, result, error);
    /* The driver's own account, where it gave one, leaves out the time spent observing. */
    trial->record->pgbench_seconds += fmin(now() - began, result->seconds);
    if (!finished)
        return false;

    const Driver *driver = driver_for(run->workload->kind);
    if (driver->prove(run, result, proof, error))
        return true;
    g_autofree char *server_log = server_log_since(trial, log_bytes);
    trial->will_repeat = driver->will_repeat(result, server_log);
    g_autofree char *scripts = script_names(run->workload);
    g_prefix_error(error, "while %s with %s: ", trial->phase, scripts);
    return false;
}

/* Sets the throughput that the `measured` run can expect. */
static bool warm_up(Trial *trial, DriverRun *measured, GError **error)
{
    DriverRun run = *measured;
    run.seconds = run.workload->warmup_seconds;
    if (run.seconds == 0)
        return true;
    enter_phase(trial, "warming up");
    /* With the same seed, the warm-up would cache the very rows that are measured first. */
    run.random_seed++;
    run.is_warm_up = true;

    g_autofree char *log = log_name(trial, "warmup", trial->measurement_count);
    g_autoptr(GPtrArray) proof = proof_new();
    g_auto(DriverResult) result = {0};
    if (!run_and_prove(trial, driver_for(run.workload->kind)->warm_up, &run, log, proof, &result,
                       error))
        return false;
    if (result.tps > 0)
        measured->expected_tps = result.tps;
    return true;
}

/* Returns the new session in which it read the counters. The caller closes it. */
static PGconn *read_counters(const Trial *trial, const Driver *driver, ServerCounters *counters,
                             GError **error)
{
    g_autoptr(PGconn) connection = server_connect(trial->server, error);
    if (connection && server_counters_read(connection, driver->name, counters, error))
        return g_steal_pointer(&connection);
    g_prefix_error(error, "reading the server's statistics: ");
    return NULL;
}

/* The session ends at once, since an idle one would take a connection slot from the workload. */
static bool read_counters_before(const Trial *trial, const Driver *driver, ServerCounters *counters,
                                 GError **error)
{
    g_autoptr(PGconn) connection = read_counters(trial, driver, counters, error);
    return connection != NULL;
}

static bool read_counters_and_check(Trial *trial, const Workload *workload,
                                    MeasurementRecord *measurement, ServerCounters *counters,
                                    GError **error)
{
    enter_phase(trial, "checking again");
    g_autoptr(Process) asked = ask_server_facts(trial, error);
    g_autoptr(PGconn) connection =
        asked ? read_counters(trial, driver_for(workload->kind), counters, error) : NULL;
    return connection && check_again(trial, workload, asked, connection, measurement, error);
}

static void note_other_campaign(const Trial *trial)
{
    if (has_other_campaign(trial))
        pairs_set(trial->boot->machine, MACHINE_OTHER_CAMPAIGN, "another campaign");
}

static MeasurementRecord *begin_measurement(const Trial *trial, const DriverRun *run)
{
    MeasurementRecord *measurement = record_add_measurement(trial->start);
    measurement->workload = g_strdup(run->workload->name);
    measurement->script = g_strdup(scripts_only_builtin(run->workload->scripts));
    measurement->scale = run->scale;
    measurement->clients = run->clients;
    measurement->threads = run->threads;
    measurement->log =
        log_name(trial, driver_for(run->workload->kind)->name, trial->measurement_count);
    return measurement;
}

static bool measure(Trial *trial, const DriverRun *run, Hooks *hooks, GError **error)
{
    enter_phase(trial, "measuring");
    const Driver *driver = driver_for(run->workload->kind);
    MeasurementRecord *measurement = begin_measurement(trial, run);
    g_auto(DriverResult) result = {0};
    ServerCounters before, after;
    note_other_campaign(trial);
    if (!read_counters_before(trial, driver, &before, error) || !hooks_start_during(hooks, error) ||
        !run_and_prove(trial, driver->measure, run, measurement->log, measurement->proof, &result,
                       error) ||
        !hooks_stop_during(hooks, error) ||
        !read_counters_and_check(trial, run->workload, measurement, &after, error))
        return false;
    note_other_campaign(trial);

    driver->record(run, &result, measurement);
    const double transactions = metrics_get(measurement->metrics, METRIC_TRANSACTIONS);
    const ServerCounters growth = server_counters_growth(&before, &after);
    telemetry_record_usage(measurement, result.observed, transactions);
    telemetry_record_counters(measurement, run->workload, &growth, transactions);
    return true;
}

bool warm_up_and_measure(Trial *trial, const Step *step, GError **error)
{
    DriverRun run = run_for(trial, step);
    trial->measurement_count++;
    if (step->workload->cache == CACHE_PREWARMED && !cache_state_prewarm(trial, step->scale, error))
        return false;

    Hooks hooks = {.trial = trial, .run = &run};
    const bool measured = warm_up(trial, &run, error) && hooks_run(&hooks, HOOK_BEFORE, error) &&
                          measure(trial, &run, &hooks, error) &&
                          hooks_run(&hooks, HOOK_AFTER, error);
    return hooks_finish(&hooks, measured ? error : NULL) && measured;
}
