#include "trial/trial_phases.h"

#include <glib/gstdio.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "config/workload_query.h"
#include "probe/machine_facts.h"
#include "workload/telemetry.h"

/* The driver must run alike for every variant, even where `vm.cpus` is a factor. */
static int fewest_cpus(const TrialContext *context)
{
    if (context->target->cpus)
        return context->target->cpus;
    int cpus = G_MAXINT;
    FOR_EACH (const Variant, variant, context->plan->variants)
        cpus = MIN(cpus, variant->asked->vm.client.cpus ?: variant->asked->vm.cpus);
    return cpus;
}

static DriverRun run_for(const Trial *trial, const Step *step)
{
    const Workload *workload = step->workload;
    const uint32_t seed =
        ((uint32_t)trial->context->plan->seed * 10007 + trial->record->round) * 10007 +
        trial->measurement_count;
    return (DriverRun){
        .variant = trial->variant,
        .workload = workload,
        .scale = step->scale,
        .clients = step->clients,
        .threads = MIN(workload->threads ?: fewest_cpus(trial->context), step->clients),
        .seconds = workload->duration_seconds,
        /* The seed is even, and the warm-up takes the odd one after it. */
        .random_seed = 2 * (int64_t)seed,
        .is_profiled = trial->record->is_profiled,
        .turns = 1,
    };
}

/* Lists the scripts as the user named them, such as "browse.sql, order.sql". */
static char *script_names(const Workload *workload)
{
    if (workload->kind != WORKLOAD_PGBENCH)
        return g_strconcat("the workload ", workload->name, NULL);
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

static const Driver *driver_of(const Trial *trial)
{
    return driver_for(trial->measuring->run.workload->kind);
}

static bool start_run(Trial *trial, GError **error)
{
    Measuring *measuring = trial->measuring;
    driver_result_clear(&measuring->result);
    measuring->result = (DriverResult){.seconds = NAN};
    measuring->server_log_bytes = server_log_bytes(trial);
    if (measuring->cycles && !cycles_begin(measuring->cycles, &measuring->run, error))
        return false;
    if (!route_enter(measuring->route, error))
        return false;
    measuring->began = now();
    return driver_of(trial)->start(trial->server, &measuring->run, &measuring->result, error);
}

static bool finish_and_prove_run(Trial *trial, const char *log, GPtrArray *proof, GError **error)
{
    Measuring *measuring = trial->measuring;
    const DriverRun *run = &measuring->run;
    DriverResult *result = &measuring->result;
    const Driver *driver = driver_of(trial);
    g_autofree char *path = log_path(trial, log);
    /* Even a run that was given up leaves its log. */
    const bool finished =
        driver->finish(trial->server, run, path, result, measuring->failure ? NULL : error);
    route_leave(measuring->route, result);
    /* The driver's own account, where it gave one, leaves out the time spent observing. */
    trial->record->pgbench_seconds += fmin(now() - measuring->began, result->seconds);
    if (measuring->failure) {
        g_propagate_error(error, g_steal_pointer(&measuring->failure));
        return route_explain(measuring->route, error);
    }
    if (!finished)
        return false;

    if (driver->prove(run, result, proof, error))
        return route_close(measuring->route, proof, error);
    route_explain(measuring->route, error);
    g_autofree char *server_log = server_log_since(trial, measuring->server_log_bytes);
    trial->will_repeat = driver->will_repeat(result, server_log);
    g_autofree char *scripts = script_names(run->workload);
    g_prefix_error(error, "while %s with %s: ", trial->phase, scripts);
    return false;
}

/*
 * A session's first queries are slow, so the one that reads the counters after the warm-up is made
 * ready during it. It must take no slot that the clients need, even if they reconnect, and no
 * command of the user's may meet it. If this fails, a later session tells why.
 */
static void open_early_session(Trial *trial)
{
    Measuring *measuring = trial->measuring;
    const DriverRun *run = &measuring->run;
    if (run->workload->hooks[HOOK_BEFORE] || measuring->cycles ||
        trial->max_connections <= 2 * run->clients + 1)
        return;
    g_autoptr(PGconn) connection = server_connect(trial->server, NULL);
    if (connection && server_counters_rehearse(connection, NULL))
        measuring->early_session = g_steal_pointer(&connection);
}

/* The warm-up is never sliced. It also sets the throughput that the measured run can expect. */
static bool warm_up(Trial *trial, GError **error)
{
    DriverRun *run = &trial->measuring->run;
    const DriverRun measured = *run;
    if (run->workload->warmup_seconds == 0 && run->workload->warmup_checkpoints == 0)
        return true;
    enter_phase(trial, "warming up");
    if (run->workload->warmup_checkpoints) {
        trial->measuring->cycles = cycles_open(trial->server, error);
        if (!trial->measuring->cycles)
            return false;
    }
    run->seconds = run->workload->warmup_seconds;
    /* With the same seed, the warm-up would cache the very rows that are measured first. */
    run->random_seed++;
    run->is_warm_up = true;
    if (!start_run(trial, error))
        return false;
    open_early_session(trial);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, trial);
    loads_await(alone, 0);

    g_autofree char *log = log_name(trial, "warmup", trial->measurement_count);
    g_autoptr(GPtrArray) proof = proof_new();
    if (!finish_and_prove_run(trial, log, proof, error))
        return false;
    *run = measured;
    if (trial->measuring->result.tps > 0)
        run->expected_tps = trial->measuring->result.tps;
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
    /* The early session may have ended, as by idle_session_timeout. */
    g_autoptr(PGconn) early = g_steal_pointer(&trial->measuring->early_session);
    if (early && server_counters_read(early, driver->name, counters, NULL))
        return true;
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

MeasurementRecord *measuring_add_record(Trial *trial)
{
    const DriverRun *run = &trial->measuring->run;
    const WorkloadKind kind = run->workload->kind;
    MeasurementRecord *measurement = record_add_measurement(trial->start);
    measurement->workload = g_strdup(run->workload->name);
    measurement->script = g_strdup(scripts_only_builtin(run->workload->scripts));
    measurement->scale = run->scale;
    measurement->clients = workload_kind_is_timed(kind) ? 0 : run->clients;
    measurement->threads = kind == WORKLOAD_PGBENCH ? run->threads : 0;
    measurement->log = log_name(trial, driver_for(kind)->name, trial->measurement_count);
    note_other_campaign(trial);
    return trial->measuring->record = measurement;
}

Measuring *measuring_begin(Trial *trial, const Step *step)
{
    Measuring *measuring = trial->measuring = g_new0(Measuring, 1);
    measuring->run = run_for(trial, step);
    measuring->hooks = (Hooks){.trial = trial, .run = &measuring->run};
    trial->measurement_count++;
    return measuring;
}

/* What a query's `prepare` has read is in the caches, so a cold measurement needs a new start. */
static bool prepare_data(Trial *trial, const Workload *workload, GError **error)
{
    const Driver *driver = driver_of(trial);
    if (!driver->prepare)
        return true;
    enter_phase(trial, "preparing");
    const int64_t log_bytes = server_log_bytes(trial);
    g_autofree char *name = log_name(trial, "prepare", trial->measurement_count);
    g_autofree char *log = log_path(trial, name);
    if (!driver->prepare(trial->server, &trial->measuring->run, log, error)) {
        g_autofree char *server_log = server_log_since(trial, log_bytes);
        trial->will_repeat = driver->will_repeat(&trial->measuring->result, server_log);
        return false;
    }
    if (workload->cache != CACHE_COLD || !workload->query || !workload->query->prepare)
        return true;
    return trial_stop_server(trial, STOP_KEEPING_DATA, error) &&
           trial_launch_server(trial, CACHE_COLD, NULL, error) &&
           check_server(trial, workload, error);
}

bool measuring_prepare(Trial *trial, const Step *step, GError **error)
{
    Measuring *measuring = measuring_begin(trial, step);
    if (!prepare_data(trial, step->workload, error))
        return false;
    if (step->workload->cache == CACHE_PREWARMED && !cache_state_prewarm(trial, step->scale, error))
        return false;
    measuring->route = route_new(trial, &measuring->run, error);
    if (!measuring->route || !warm_up(trial, error) ||
        !hooks_run(&measuring->hooks, HOOK_BEFORE, error))
        return false;

    enter_phase(trial, "measuring");
    measuring_add_record(trial);
    return read_counters_before(trial, driver_of(trial), &measuring->counters_before, error);
}

bool measuring_start(Trial *trial, const Step *step G_GNUC_UNUSED, GError **error)
{
    if (trial->is_sliced)
        return load_give_clock(trial, error) && start_run(trial, error) && load_hold(trial, error);
    if (!profiling_open(trial, error) || !hooks_start_during(&trial->measuring->hooks, error) ||
        !start_run(trial, error))
        return false;
    profiling_begin(trial);
    return true;
}

static void record_metrics(const Trial *trial, const ServerCounters *after)
{
    const Measuring *measuring = trial->measuring;
    const DriverRun *run = &measuring->run;
    MeasurementRecord *record = measuring->record;
    driver_of(trial)->record(run, &measuring->result, record);
    if (measuring->cycles)
        cycles_record(measuring->cycles, &measuring->result, record);
    const double transactions = metrics_get(record->metrics, METRIC_TRANSACTIONS);
    const ServerCounters growth = server_counters_growth(&measuring->counters_before, after);
    route_record(measuring->route, &measuring->result, record);
    telemetry_record_counters(record, run->workload, &growth, transactions);
}

bool measuring_finish(Trial *trial, const Step *step, GError **error)
{
    Measuring *measuring = trial->measuring;
    MeasurementRecord *record = measuring->record;
    ServerCounters after;
    /* A load that was given up has a better reason to report than its observers would. */
    if ((!measuring->failure && !profiling_stop(trial, error)) ||
        !finish_and_prove_run(trial, record->log, record->proof, error) ||
        (measuring->cycles &&
         !cycles_prove(measuring->cycles, step->workload, record->proof, error)) ||
        !hooks_stop_during(&measuring->hooks, error) ||
        !read_counters_and_check(trial, step->workload, record, &after, error))
        return false;
    note_other_campaign(trial);
    record_metrics(trial, &after);
    if (!route_prove(measuring->route, record, error) || !profiling_record(trial, error) ||
        (trial->is_sliced && !check_slices(trial, error)) ||
        !hooks_run(&measuring->hooks, HOOK_AFTER, error) || !hooks_finish(&measuring->hooks, error))
        return false;
    g_clear_pointer(&trial->measuring, measuring_free);
    return true;
}

void measuring_free(Measuring *measuring)
{
    driver_result_clear(&measuring->result);
    g_clear_pointer(&measuring->profiling, profiling_free);
    g_clear_pointer(&measuring->route, route_free);
    PQfinish(measuring->early_session);
    g_clear_pointer(&measuring->cycles, cycles_free);
    hooks_finish(&measuring->hooks, NULL);
    g_clear_error(&measuring->failure);
    g_free(measuring->clock_library);
    g_free(measuring->clock_file);
    g_free(measuring);
}
