#include "campaign/trial.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "campaign/console.h"
#include "campaign/results.h"
#include "dataset/dataset.h"
#include "postgres/pgbench_output.h"
#include "probe/kernel_proof.h"
#include "probe/pgbench_proof.h"
#include "probe/segment.h"
#include "probe/server_binary.h"
#include "probe/server_settings.h"

#define NO_EFFECT "the configuration did not take effect"

typedef struct {
    Lab *lab;
    unsigned number;
    const Variant *variant;
    const System *system;

    Shell *shell;
    Server *server;
    int server_scale;  /* of the data under the server */
    bool data_touched; /* a workload may have written to it */
    unsigned measurement_count;

    TrialRecord *record;
    BootRecord *boot;
    StartRecord *start;
    const char *phase;
    double phase_began;
} Trial;

/* NULL ends the last phase. */
static void enter_phase(Trial *trial, const char *phase)
{
    if (trial->phase)
        metrics_add(trial->record->phases, trial->phase, now() - trial->phase_began);
    trial->phase = phase;
    trial->phase_began = now();
    if (phase)
        progress("trial %u of %u, %s: %s, about %s left", trial->number,
                 trial->lab->plan->schedule->len, trial->variant->name, phase,
                 format_duration(MAX(trial->lab->expected_end - now(), 1)).text);
}

/* Records name their logs relative to the results, which may be moved. */
static char *log_name(const Trial *trial, const char *kind, unsigned number)
{
    return g_strdup_printf("%s/%s-%u.log", trial->record->folder, kind, number);
}

static char *log_path(const Trial *trial, const char *name)
{
    return path_join(trial->lab->results, name);
}

static Facts *read_facts(const Trial *trial, GError **error)
{
    return facts_read(trial->shell, trial->server ? trial->system->site.datadir : NULL,
                      trial->variant->applied.kernel_files, error);
}

static bool boot_fresh(Trial *trial, GError **error)
{
    enter_phase(trial, "booting");
    trial->boot = record_add_boot(trial->record);
    trial->boot->log = path_join(trial->record->folder, "console.log");
    g_autofree char *console = log_path(trial, trial->boot->log);
    g_autofree char *folder = g_path_get_dirname(console);
    if (!folder_make(folder, error))
        return false;

    Target *target = trial->lab->target;
    const BootRequest request = {trial->variant, trial->variant->applied.cmdline,
                                 trial->record->uuid, console};
    trial->shell = target->ops->boot(target, &request, error);
    return trial->shell != NULL;
}

static bool set_up_kernel(Trial *trial, GError **error)
{
    enter_phase(trial, "checking the kernel");
    const Applied *applied = &trial->variant->applied;
    if (!kernel_files_write(trial->shell, applied->kernel_files, error))
        return false;
    g_autoptr(Facts) facts = read_facts(trial, error);
    if (!facts)
        return false;

    BootRecord *boot = trial->boot;
    boot->boot_id = g_strdup(facts_text(facts, FACT_BOOT_ID));
    boot->cmdline = g_strdup(facts_text(facts, FACT_CMDLINE));
    boot->kernel = g_strdup(facts_text(facts, FACT_RELEASE));
    boot->thp = facts_value(facts, FACT_THP);

    const BootIdentity identity = {trial->record->uuid, applied->cmdline,
                                   trial->system->kernel_release, trial->lab->boot_ids};
    prove_fresh_boot(facts, &identity, boot->proof);
    prove_kernel_state(facts, &trial->variant->expected, applied->kernel_files, boot->proof);
    g_ptr_array_add(trial->lab->boot_ids, g_strdup(boot->boot_id));
    return proof_holds(boot->proof, NO_EFFECT, error);
}

static bool stop_server(Trial *trial, GError **error)
{
    if (!trial->server)
        return true;
    enter_phase(trial, "stopping");
    if (!server_stop(trial->server, STOP_DISCARDING_DATA, error))
        return false;
    g_clear_pointer(&trial->server, server_free);
    return true;
}

static bool start_on_fresh_data(Trial *trial, int scale, GError **error)
{
    enter_phase(trial, "copying the data");
    const DataSet set = dataset_for(trial->lab->target, trial->variant, scale);
    if (!dataset_renew(&set, trial->lab->target, error))
        return false;
    trial->server_scale = scale;
    trial->data_touched = false;

    enter_phase(trial, "starting PostgreSQL");
    trial->start = record_add_start(trial->boot);
    trial->start->log = log_name(trial, "server", trial->boot->starts->len);
    g_autofree char *log = log_path(trial, trial->start->log);
    trial->server =
        server_start(trial->shell, &trial->system->site, &trial->variant->applied, log, error);
    return trial->server != NULL;
}

static bool check_server(Trial *trial, GError **error)
{
    enter_phase(trial, "checking PostgreSQL");
    g_autoptr(ServerSettings) settings = server_settings_read(trial->server->connection, error);
    g_autoptr(Facts) facts = settings ? read_facts(trial, error) : NULL;
    if (!facts)
        return false;
    /* An idle session would take a connection slot from pgbench. */
    g_clear_pointer(&trial->server->connection, PQfinish);

    const Segment segment = segment_find(facts);
    StartRecord *start = trial->start;
    start->postgres_version = server_settings_version(settings);
    start->shm_type = g_strdup(segment.kind);
    start->page_size_kb = segment.page_kb;
    start->segment_bytes = segment.bytes;

    prove_settings(settings, trial->variant->applied.postgres, start->proof);
    prove_segment(&segment, &trial->variant->expected, start->proof);
    return prove_server_binary(trial->shell, &trial->system->site, start->proof, error) &&
           proof_holds(start->proof, NO_EFFECT, error);
}

static bool run_pgbench(Trial *trial, const PgbenchRun *run, const char *log, GPtrArray *proof,
                        PgbenchSummary *summary, GError **error)
{
    g_autofree char *path = log_path(trial, log);
    g_auto(Output) output = {0};
    const double began = now();
    const bool finished = pgbench_run(trial->server, run, path, &output, error);
    trial->record->pgbench_seconds += now() - began;
    trial->data_touched |= workload_may_write(run->workload);
    if (!finished)
        return false;

    *summary = pgbench_parse(output.out);
    prove_pgbench(run, &output, proof);
    if (proof_holds(proof, "pgbench did not complete", error))
        return true;
    g_autofree char *lines = telling_lines(output.err, NULL, 3);
    return error_quote(error, lines);
}

static bool warm_up(Trial *trial, PgbenchRun run, GError **error)
{
    run.seconds = run.workload->warmup_seconds;
    if (run.seconds == 0)
        return true;
    enter_phase(trial, "warming up");
    /* With the same seed, it would cache the very rows that the measurement reads first. */
    run.random_seed++;

    g_autofree char *log = log_name(trial, "warmup", trial->measurement_count);
    g_autoptr(GPtrArray) proof = proof_new();
    PgbenchSummary summary;
    return run_pgbench(trial, &run, log, proof, &summary, error);
}

static bool check_again(Trial *trial, GPtrArray *proof, GError **error)
{
    enter_phase(trial, "checking again");
    g_autoptr(Facts) facts = read_facts(trial, error);
    if (!facts)
        return false;
    const Variant *variant = trial->variant;
    const Segment segment = segment_find(facts);
    proof_compare(proof, "boot id", trial->boot->boot_id, facts_text(facts, FACT_BOOT_ID));
    prove_kernel_state(facts, &variant->expected, variant->applied.kernel_files, proof);
    prove_segment(&segment, &variant->expected, proof);
    return proof_holds(proof, "the configuration did not last through the measurement", error);
}

static bool measure(Trial *trial, const PgbenchRun *run, GError **error)
{
    enter_phase(trial, "measuring");
    MeasurementRecord *measurement = record_add_measurement(trial->start);
    measurement->workload = g_strdup(run->workload->name);
    measurement->scale = run->scale;
    measurement->clients = run->clients;
    measurement->log = log_name(trial, "pgbench", trial->measurement_count);

    PgbenchSummary summary;
    if (!run_pgbench(trial, run, measurement->log, measurement->proof, &summary, error) ||
        !check_again(trial, measurement->proof, error))
        return false;

    const struct {
        const char *name;
        double value;
    } figures[] = {{"tps", summary.tps},
                   {"latency_ms", summary.latency_ms},
                   {"transactions", summary.processed},
                   {"failed_transactions", summary.failed}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (!isnan(figures[i].value))
            metrics_add(measurement->metrics, figures[i].name, figures[i].value);
    return true;
}

/* Every workload at every scale and client count, in the same order for every variant. */
static GArray *list_runs(const Trial *trial)
{
    const Plan *plan = trial->lab->plan;
    GArray *runs = g_array_new(false, false, sizeof(PgbenchRun));
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        FOR_EACH_VALUE (const int, scale, workload->scales) {
            FOR_EACH_VALUE (const int, clients, workload->clients) {
                /* Alike for the variants of a round, and even: a warm-up takes the next one. */
                const uint32_t seed =
                    ((uint32_t)plan->seed * 10007 + trial->record->round) * 10007 + runs->len;
                const PgbenchRun run = {
                    .workload = workload,
                    .scale = *scale,
                    .clients = *clients,
                    .threads = MIN(workload->threads ?: trial->variant->asked->vm.cpus, *clients),
                    .seconds = workload->duration_seconds,
                    .transactions = workload->transactions,
                    .random_seed = 2 * (int64_t)seed,
                };
                g_array_append_val(runs, run);
            }
        }
    }
    return runs;
}

static bool run_steps(Trial *trial, GError **error)
{
    if (!boot_fresh(trial, error) || !set_up_kernel(trial, error))
        return false;

    g_autoptr(GArray) runs = list_runs(trial);
    FOR_EACH_VALUE (const PgbenchRun, run, runs) {
        const bool data_is_pristine =
            trial->server && trial->server_scale == run->scale && !trial->data_touched;
        if (!data_is_pristine &&
            (!stop_server(trial, error) || !start_on_fresh_data(trial, run->scale, error) ||
             !check_server(trial, error)))
            return false;

        trial->measurement_count++;
        if (!warm_up(trial, *run, error) || !measure(trial, run, error))
            return false;
    }
    return stop_server(trial, error);
}

static void record_failure(Trial *trial, GError **failure)
{
    g_autofree char *console = log_path(trial, trial->boot->log);
    if (trial->server)
        server_quote_errors(trial->server, failure);
    console_explain(console, trial->shell != NULL, failure);

    const bool interrupted = error_is(*failure, ERROR_INTERRUPTED);
    trial->record->status = interrupted ? TRIAL_INTERRUPTED : TRIAL_FAILED;
    trial->record->reason = g_strdup((*failure)->message);
}

TrialRecord *trial_run(Lab *lab, unsigned index, GError **error)
{
    const double began = now();
    const Turn *turn = &g_array_index(lab->plan->schedule, Turn, index);
    Trial trial = {
        .lab = lab,
        .number = index + 1,
        .variant = turn->variant,
        .system = lab->target->ops->system_of(lab->target, turn->variant),
        .record = results_begin_trial(turn, index + 1),
    };

    g_autoptr(GError) failure = NULL;
    if (!run_steps(&trial, &failure))
        record_failure(&trial, &failure);
    if (!streq(trial.phase, "stopping"))
        enter_phase(&trial, "stopping");
    g_clear_pointer(&trial.server, server_free);
    lab->target->ops->stop(lab->target);
    enter_phase(&trial, NULL);
    trial.record->seconds = now() - began;

    if (failure && !error_is(failure, ERROR_FAILED))
        g_propagate_error(error, g_steal_pointer(&failure));
    return trial.record;
}
