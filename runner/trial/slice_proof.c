/* Checks that taking turns has not changed what a measurement measures. */
#include "trial/trial_phases.h"

#include <math.h>

#include "base/metrics.h"
#include "base/units.h"
#include "kernel/cpu_list.h"
#include "workload/telemetry.h"

#define SIZE_SECONDS 600
/* The client's account of its time and the sum of its turns start and end a moment apart. */
#define CLOCK_SLACK_SHARE 0.05
#define CLOCK_SLACK_SECONDS 0.1
/* This much of a variant's time may be waiting that ended during the others' turns. */
#define MOST_UNCOUNTED_SHARE 0.02

static bool is_auto(const Trial *trial)
{
    return trial->context->plan->matrix->slice_mode == SLICE_AUTO;
}

/* Planning knows the size of pgbench's own tables, but not the size of what a setup loads. */
bool check_data_fits_slices(const Trial *trial, const Step *step, GError **error)
{
    const Plan *plan = trial->context->plan;
    if (!step->workload->setup || !plan->target_kind->slicing.shares_kernel)
        return true;
    const RemoteCommand du = {
        .argv = ARGV("du", "-sk", "--exclude=pg_wal", trial->system.paths.datadir)};
    g_autofree char *answer =
        shell_read(trial->shell, "reading the data's size", &du, SIZE_SECONDS, error);
    if (!answer)
        return false;
    const int64_t bytes = g_ascii_strtoll(answer, NULL, 10) * KIB;
    return bytes <= plan->cacheable_bytes || fail(error, ERROR_SLICES_DISTORT,
                                                  "the workload %s has %s of data, and the memory "
                                                  "cannot cache a copy for each variant",
                                                  step->workload->name, format_size(bytes).text);
}

/* A client whose clock ran on during its pauses claims more time than its turns had. */
static bool check_clock(const Measuring *measuring, GError **error)
{
    const double claimed = measuring->result.seconds;
    const double most = (1 + CLOCK_SLACK_SHARE) * measuring->turn_seconds + CLOCK_SLACK_SECONDS;
    g_autofree char *expected = g_strdup_printf("at most %.2f s", most);
    g_autofree char *observed = g_strdup_printf("%.2f s", claimed);
    proof_add(measuring->record->proof, "time without pauses", expected, observed, claimed <= most);
    return claimed <= most ||
           fail(error, ERROR_SLICES_DISTORT, "the client's clock ran on while it was paused");
}

/* The target counts the client's CPUs, which are the server's too only if neither is pinned. */
static int count_server_cpus(const Trial *trial)
{
    const MeasurementRecord *record = trial->measuring->record;
    if (record->server_cpus)
        return (int)cpu_list_count(record->server_cpus);
    return record->client_cpus ? record->cpus : trial->context->target->cpus ?: record->cpus;
}

/*
 * A sleep or a read that is under way as a turn ends goes on during the pause, at no cost to the
 * variant. That happens once in each turn, and saves at most half a transaction's waiting.
 */
static bool check_waiting(const Trial *trial, GError **error)
{
    const Measuring *measuring = trial->measuring;
    const MeasurementRecord *record = measuring->record;
    const int slice_ms = trial->record->slice_ms;
    const double latency_ms = 1000 * record->clients / metrics_get(record->metrics, METRIC_TPS);
    const int cpus = MIN(record->clients, count_server_cpus(trial));
    const double working =
        telemetry_cpu_seconds(measuring->result.observed) / (measuring->result.seconds * cpus);
    const double waiting_ms = latency_ms * (1 - fmin(fmax(working, 0), 1));
    /* Under a rate, the time between transactions is no waiting of the server's. */
    if (measuring->run.workload->rate || waiting_ms / 2 <= MOST_UNCOUNTED_SHARE * slice_ms)
        return true;
    return fail(error, ERROR_SLICES_DISTORT,
                "a transaction of %s in the workload %s waits for about %.3g ms, which is too long "
                "for slices of %d ms",
                trial->variant->name, record->workload, waiting_ms, slice_ms);
}

bool check_slices(const Trial *trial, GError **error)
{
    const MeasurementRecord *record = trial->measuring->record;
    if (!check_clock(trial->measuring, error))
        return false;
    if (record->writes && is_auto(trial))
        return fail(error, ERROR_SLICES_DISTORT, "the workload %s " WRITES_DISTORT,
                    record->workload);
    return check_waiting(trial, error);
}
