#include "trial/profiling.h"

#include <math.h>

#include "config/workload_command.h"
#include "config/workload_query.h"
#include "observer/observer.h"
#include "trial/trial_phases.h"

/* The guess for a cell of which no variant has a judged measurement. */
#define UNKNOWN_CPU_SECONDS 10.0

/* They open in this order and stop in the reverse, so the slow start of perf counts in no other. */
static const Observer *const observers[] = {&cpu_observer, &wait_observer, &io_observer};

struct Profiling {
    Observation *observations[G_N_ELEMENTS(observers)];
};

static double cpu_seconds_of(const TrialRecord *trial, const MeasurementRecord *measurement,
                             const DriverRun *run)
{
    const GPtrArray *metrics = measurement->metrics;
    const double counted =
        metrics_get(metrics, METRIC_CPU_PER_TX) * metrics_get(metrics, METRIC_TRANSACTIONS) / 1e6;
    if (isfinite(counted))
        return counted;
    const double seconds = workload_kind_is_timed(run->workload->kind)
                               ? metrics_get(metrics, METRIC_TIME) / 1000
                               : run->seconds ?: trial->pgbench_seconds;
    return seconds * fmax(measurement->cpus * metrics_get(metrics, METRIC_CPU_BUSY) / 100, 1);
}

static double most_cpu_seconds_in(const TrialRecord *trial, const DriverRun *run)
{
    double most = NAN;
    FOR_EACH (const BootRecord, boot, trial->boots)
        FOR_EACH (const StartRecord, start, boot->starts)
            FOR_EACH (const MeasurementRecord, measurement, start->measurements)
                if (streq(measurement->workload, run->workload->name) &&
                    measurement->scale == run->scale &&
                    (measurement->clients == run->clients || measurement->clients == 0))
                    most = fmax(most, cpu_seconds_of(trial, measurement, run));
    return most;
}

/* The guess is the same for all variants, so that they are sampled alike. */
static double guess_cpu_seconds(const CampaignRecord *campaign, const DriverRun *run)
{
    double most = NAN;
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        if (trial->status == TRIAL_OK)
            most = fmax(most, most_cpu_seconds_in(trial, run));
    return isfinite(most) ? most : UNKNOWN_CPU_SECONDS;
}

static Profiling *profiling_of(const Trial *trial)
{
    return trial->measuring ? trial->measuring->profiling : NULL;
}

bool profiling_open(Trial *trial, GError **error)
{
    if (!trial->record->is_profiled)
        return true;
    const TrialContext *context = trial->context;
    const DriverRun *run = &trial->measuring->run;
    g_autoptr(GPtrArray) varied = matrix_varied_settings(context->plan->matrix);
    /* A client that reconnects may hold two slots for a moment, and checkpoints are watched too. */
    const int slots = (run->workload->reconnect ? 2 : 1) * run->clients + 1;
    const ObserverRequest request = {
        .shell = trial->shell,
        .paths = &trial->system.paths,
        .server = trial->server,
        .varied = varied,
        .cpu_seconds = guess_cpu_seconds(context->so_far, run),
        .is_emulated = streq(context->target->accelerator, "emulated"),
        .times_statements = run->workload->kind == WORKLOAD_QUERY,
        .has_spare_connection = trial->variant->applied.pooler || trial->max_connections > slots,
    };
    Profiling *profiling = trial->measuring->profiling = g_new0(Profiling, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(observers); i++) {
        profiling->observations[i] = observers[i]->open(&request, error);
        if (!profiling->observations[i])
            return false;
    }
    return true;
}

const GPtrArray *profiling_launcher(const Trial *trial)
{
    const Profiling *profiling = profiling_of(trial);
    for (size_t i = 0; profiling && i < G_N_ELEMENTS(observers); i++)
        if (profiling->observations[i]->launcher)
            return profiling->observations[i]->launcher;
    return NULL;
}

void profiling_begin(const Trial *trial)
{
    const Profiling *profiling = profiling_of(trial);
    for (size_t i = 0; profiling && i < G_N_ELEMENTS(observers); i++)
        if (observers[i]->begin)
            observers[i]->begin(profiling->observations[i]);
}

bool profiling_stop(const Trial *trial, GError **error)
{
    const Profiling *profiling = profiling_of(trial);
    for (size_t i = G_N_ELEMENTS(observers); profiling && i-- > 0;)
        if (observers[i]->stop && !observers[i]->stop(profiling->observations[i], error))
            return false;
    return true;
}

/* The judged metric comes first. A rate is taken to be for each second, unless it says otherwise.
 */
static double own_rate(const Workload *workload, const GPtrArray *metrics)
{
    const MetricKind *rate = NULL;
    FOR_EACH (const MetricKind, kind, workload->metrics)
        if (kind->better == BETTER_HIGHER && (!rate || streq(kind->name, workload->metric->name)))
            rate = kind;
    if (!rate)
        return NAN;
    g_autofree char *words = g_strjoin(" ", rate->name, rate->unit, NULL);
    const bool is_per_minute = g_regex_match_simple("/min|tpm|nopm", words, G_REGEX_CASELESS, 0);
    return metrics_get(metrics, rate->name) / (is_per_minute ? 60 : 1);
}

static void set_work(ProfileRecord *profile, double work, const char *unit)
{
    profile->work = work;
    profile->unit_of_work = g_strdup(unit);
}

/* A load that runs for a fixed time takes that time however slow it is, so its work is counted. */
static void count_work(const Measuring *measuring, ProfileRecord *profile)
{
    const Workload *workload = measuring->run.workload;
    const GPtrArray *metrics = measuring->record->metrics;
    const double seconds = measuring->result.seconds;
    const double counted = metrics_get(metrics, METRIC_TRANSACTIONS);
    const double transactions =
        isfinite(counted) ? counted : metrics_get(metrics, METRIC_TPS) * seconds;
    const double operations = own_rate(workload, metrics) * seconds;
    if (isfinite(transactions))
        set_work(profile, transactions, "transaction");
    else if (isfinite(operations))
        set_work(profile, operations, "operation");
    else if (workload->kind == WORKLOAD_COMMAND && workload->command->is_timed)
        set_work(profile, fmax(seconds, 0), UNCOUNTED_WORK);
    else if (workload->query && workload->query->switches_timing)
        set_work(profile, 1, PARTLY_TIMED_WORK);
    else
        set_work(profile, 1, "run");
}

bool profiling_record(Trial *trial, GError **error)
{
    const Profiling *profiling = profiling_of(trial);
    if (!profiling)
        return true;
    enter_phase(trial, "reading the profile");
    ProfileRecord *profile = record_add_profile(trial->measuring->record);
    count_work(trial->measuring, profile);
    for (size_t i = G_N_ELEMENTS(observers); i-- > 0;)
        if (!observers[i]->record(profiling->observations[i], trial->server, profile, error))
            return false;
    return true;
}

void profiling_free(Profiling *profiling)
{
    for (size_t i = 0; i < G_N_ELEMENTS(observers); i++)
        if (profiling->observations[i])
            observers[i]->close(profiling->observations[i]);
    g_free(profiling);
}
