#include "campaign/trial.h"

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "campaign/console.h"
#include "campaign/measure.h"
#include "campaign/results.h"
#include "dataset/dataset.h"
#include "probe/kernel_proof.h"
#include "probe/segment.h"
#include "probe/server_binary.h"
#include "probe/server_settings.h"

#define NO_EFFECT "the configuration did not take effect"
#define MOST_FAILED_BOOTS 2

static bool boot_fresh(Trial *trial, GError **error)
{
    enter_phase(trial, trial->variant->on_running_kernel ? "beginning" : "booting");
    trial->boot = record_add_boot(trial->record);
    if (!trial->variant->on_running_kernel)
        trial->boot->log = path_join(trial->record->folder, "console.log");
    g_autofree char *console = trial->boot->log ? log_path(trial, trial->boot->log) : NULL;
    g_autofree char *folder = log_path(trial, trial->record->folder);
    if (!folder_make(folder, error))
        return false;

    GHashTable *failed_boots = trial->lab->failed_boots;
    const int failures = GPOINTER_TO_INT(g_hash_table_lookup(failed_boots, trial->variant));
    if (failures >= MOST_FAILED_BOOTS)
        return fail(error, ERROR_FAILED, "given up, after it failed to boot %d times in a row",
                    failures);

    Target *target = trial->lab->target;
    const BootRequest request = {trial->variant, trial->variant->applied.cmdline,
                                 trial->record->uuid, console};
    trial->shell = target->ops->boot(target, &request, error);
    g_hash_table_insert(failed_boots, (Variant *)trial->variant,
                        GINT_TO_POINTER(trial->shell ? 0 : failures + 1));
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
    if (trial->variant->on_running_kernel)
        return true;

    const BootIdentity identity = {trial->record->uuid, applied->cmdline,
                                   trial->system->kernel_release, trial->lab->boot_ids};
    prove_fresh_boot(facts, &identity, boot->proof);
    prove_parameters_known(facts, trial->variant->asked->cmdline, boot->proof);
    prove_kernel_state(facts, &trial->variant->expected, boot->proof);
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

/* pgbench must run alike for every variant, also where `vm.cpus` is a factor. */
static int fewest_cpus(const Lab *lab)
{
    if (lab->target->cpus)
        return lab->target->cpus;
    int cpus = G_MAXINT;
    FOR_EACH (const Variant, variant, lab->plan->variants)
        cpus = MIN(cpus, variant->asked->vm.cpus);
    return cpus;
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
                    .threads = MIN(workload->threads ?: fewest_cpus(trial->lab), *clients),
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

        if (!warm_up_and_measure(trial, *run, error))
            return false;
    }
    return stop_server(trial, error);
}

static void record_failure(Trial *trial, GError **failure)
{
    if (trial->server)
        server_quote_errors(trial->server, failure);
    if (trial->boot->log) {
        g_autofree char *console = log_path(trial, trial->boot->log);
        console_explain(console, trial->shell != NULL, failure);
    }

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
        .record = results_begin_trial(lab->target, turn, index + 1),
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
