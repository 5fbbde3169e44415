#include "trial/trial.h"

#include "base/file.h"
#include "base/text.h"
#include "base/wait.h"
#include "dataset/dataset.h"
#include "probe/kernel_proof.h"
#include "probe/segment.h"
#include "probe/server_binary.h"
#include "results/results_record.h"
#include "target/software.h"
#include "trial/cache_state.h"
#include "trial/fault.h"
#include "trial/measure.h"
#include "trial/trial_machine.h"

#define NO_EFFECT "the configuration did not take effect"

/* Each boot has a token and a console log of its own. The first are not numbered. */
static bool boot_fresh(Trial *trial, bool keeps_data, GError **error)
{
    const bool boots = !trial->variant->on_running_kernel;
    enter_phase(trial, boots ? "booting" : "beginning");
    trial->boot = record_add_boot(trial->record);
    trial->shell = NULL;
    const unsigned number = trial->record->boots->len;
    g_autofree char *suffix = number > 1 ? g_strdup_printf("-%u", number) : g_strdup("");
    g_free(trial->token);
    trial->token = g_strconcat(trial->record->uuid, suffix, NULL);
    if (boots)
        trial->boot->log = g_strdup_printf("%s/console%s.log", trial->record->folder, suffix);
    g_autofree char *console = boots ? log_path(trial, trial->boot->log) : NULL;
    g_autofree char *folder = log_path(trial, trial->record->folder);
    if (!folder_make(folder, error))
        return false;

    Target *target = trial->context->target;
    const BootRequest request = {trial->variant, trial->variant->applied.cmdline, trial->token,
                                 console, keeps_data};
    trial->shell = target->ops->boot(target, &request, error);
    return trial->shell != NULL;
}

static void prove_boot(Trial *trial, const Facts *facts)
{
    const Variant *variant = trial->variant;
    GPtrArray *proof = trial->boot->proof;
    const BootIdentity identity = {trial->token, variant->applied.cmdline,
                                   trial->system->kernel_release, trial->context->boot_ids};
    prove_fresh_boot(facts, &identity, proof);
    const bool is_our_boot = proof_count_failures(proof) == 0;
    prove_parameters_known(facts, variant->asked->cmdline, proof);
    trial->will_repeat = is_our_boot && proof_count_failures(proof) > 0;
    prove_kernel_state(facts, &variant->expected, proof);
    g_ptr_array_add(trial->context->boot_ids, g_strdup(trial->boot->boot_id));
}

static bool set_up_kernel(Trial *trial, GError **error)
{
    enter_phase(trial, "checking the kernel");
    const Applied *applied = &trial->variant->applied;
    /* A file that this kernel lacks, or a value that it refuses, is so at every boot. */
    trial->will_repeat = !kernel_files_write(trial->shell, applied->kernel_files, error);
    if (trial->will_repeat)
        return false;
    g_autoptr(Facts) facts =
        facts_read(trial->shell, NULL, trial->variant->expected.kernel_files, error);
    if (!facts)
        return false;

    BootRecord *boot = trial->boot;
    boot->boot_id = g_strdup(facts_text(facts, FACT_BOOT_ID));
    boot->cmdline = g_strdup(facts_text(facts, FACT_CMDLINE));
    boot->kernel = g_strdup(facts_text(facts, FACT_RELEASE));
    boot->thp = facts_value(facts, FACT_THP);
    if (!trial->variant->on_running_kernel)
        prove_boot(trial, facts);
    return machine_record_boot(trial, facts, error) && proof_holds(boot->proof, NO_EFFECT, error);
}

static bool stop_server(Trial *trial, StopMode mode, GError **error)
{
    if (!trial->server)
        return true;
    enter_phase(trial, "stopping");
    if (!server_stop(trial->server, mode, error))
        return false;
    g_clear_pointer(&trial->server, server_free);
    return true;
}

static bool renew_data(Trial *trial, const Step *step, GError **error)
{
    enter_phase(trial, "copying the data");
    const DataSet set =
        dataset_for(trial->context->target, trial->variant, step->workload, step->scale);
    return dataset_renew(&set, trial->context->target, error);
}

static bool empty_cache(Trial *trial, GError **error)
{
    const TrialContext *context = trial->context;
    GPtrArray *proof = trial->start->proof;
    if (cache_state_evict(context->target, trial->shell, &trial->system->paths, proof, error))
        return true;
    /* The filesystem keeps the data in memory, unless another campaign has just read it. */
    trial->will_repeat =
        proof_count_failures(proof) > 0 &&
        !(context->controller_lock && controller_has_other_campaign(context->controller_lock));
    return false;
}

static bool start_server(Trial *trial, CacheState cache, GError **error)
{
    enter_phase(trial, "starting PostgreSQL");
    const PgPaths *paths = &trial->system->paths;
    trial->start = record_add_start(trial->boot);
    if (cache == CACHE_COLD && !empty_cache(trial, error))
        return false;

    trial->start->log = log_name(trial, "server", ++trial->start_count);
    g_autofree char *log = log_path(trial, trial->start->log);
    trial->server = server_start(trial->shell, paths, &trial->variant->applied, log, error);
    return trial->server != NULL;
}

static bool check_server(Trial *trial, const Workload *workload, GError **error)
{
    enter_phase(trial, "checking PostgreSQL");
    g_autoptr(Process) asked = ask_server_facts(trial, error);
    g_autoptr(ServerSettings) settings =
        asked
            ? check_settings(trial, workload, trial->server->connection, trial->start->proof, error)
            : NULL;
    g_autoptr(Facts) facts = settings ? facts_await(trial->shell, asked, error) : NULL;
    if (!facts)
        return false;
    /* An idle session would take a connection slot from pgbench. */
    g_clear_pointer(&trial->server->connection, PQfinish);

    const Segment segment = segment_find_beside(facts, trial->idle_shared_bytes);
    StartRecord *start = trial->start;
    start->postgres_version = server_settings_version(settings);
    start->shm_type = g_strdup(segment.kind);
    start->page_size_kb = segment.page_kb;
    start->segment_bytes = segment.bytes;

    prove_segment(&segment, &trial->variant->expected, start->proof);
    machine_prove_server(trial, facts, start->proof);
    return prove_server_binary(trial->shell, &trial->system->paths, start->proof, error) &&
           proof_holds(start->proof, NO_EFFECT, error);
}

/* pgbench must run alike for every variant, also where `vm.cpus` is a factor. */
static int fewest_cpus(const TrialContext *context)
{
    if (context->target->cpus)
        return context->target->cpus;
    int cpus = G_MAXINT;
    FOR_EACH (const Variant, variant, context->plan->variants)
        cpus = MIN(cpus, variant->asked->vm.cpus);
    return cpus;
}

static PgbenchRun run_for(const Trial *trial, const Step *step)
{
    const Workload *workload = step->workload;
    /* Alike for the variants of a round, and even: a warm-up takes the next one. */
    const uint32_t seed =
        ((uint32_t)trial->context->plan->seed * 10007 + trial->record->round) * 10007 +
        trial->measurement_count;
    return (PgbenchRun){
        .workload = workload,
        .scale = step->scale,
        .clients = step->clients,
        .threads = MIN(workload->threads ?: fewest_cpus(trial->context), step->clients),
        .seconds = workload->duration_seconds,
        .transactions = workload->transactions,
        .rate = workload->rate,
        .reconnect = workload->reconnect,
        .random_seed = 2 * (int64_t)seed,
        .expected_tps = workload->rate,
    };
}

bool trial_boot(Trial *trial, const Step *step, GError **error)
{
    if (trial->shell && step->renews_data)
        trial->context->target->ops->stop(trial->context->target);
    return boot_fresh(trial, !step->renews_data, error) && set_up_kernel(trial, error);
}

bool trial_start_server(Trial *trial, const Step *step, GError **error)
{
    return (!step->renews_data || renew_data(trial, step, error)) &&
           start_server(trial, step->workload->cache, error) &&
           check_server(trial, step->workload, error);
}

static bool run_steps(Trial *trial, GError **error)
{
    g_autoptr(GArray) steps = steps_of(trial->context->plan->matrix);
    FOR_EACH_VALUE (const Step, step, steps) {
        const StopMode mode = step->renews_data ? STOP_DISCARDING_DATA : STOP_KEEPING_DATA;
        if (step->starts_server && !stop_server(trial, mode, error))
            return false;
        if (step->boots && !trial_boot(trial, step, error))
            return false;
        if (step->starts_server && !trial_start_server(trial, step, error))
            return false;
        if (!warm_up_and_measure(trial, run_for(trial, step), error) ||
            !fault_check_room(trial->context, error))
            return false;
    }
    return trial->context->target->is_disposable || stop_server(trial, STOP_DISCARDING_DATA, error);
}

/* A replaced file spoils a trial that went well, and explains one that did not. */
static bool run_on_same_software(Trial *trial, GError **error)
{
    const bool ran = run_steps(trial, error);
    if (!ran && (!trial->shell || !error_is(*error, ERROR_FAILED)))
        return false;
    g_autoptr(GError) change = NULL;
    if (software_check_unchanged(trial->shell, trial->system, trial->variant,
                                 trial->context->plan->matrix, &change) ||
        (!ran && !error_is(change, ERROR_NOT_READY)))
        return ran;
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&change));
    return false;
}

TrialRecord *trial_run(TrialContext *context, unsigned index, int attempt, GError **error)
{
    const double began = now();
    const ScheduledTrial *scheduled =
        &g_array_index(context->plan->schedule, ScheduledTrial, index);
    Trial trial = {
        .context = context,
        .number = index + 1,
        .variant = scheduled->variant,
        .system = context->target->ops->system_of(context->target, scheduled->variant),
        .record = results_begin_trial(context->target, scheduled, index + 1, attempt),
    };

    g_autoptr(GError) failure = NULL;
    if (!run_on_same_software(&trial, &failure)) {
        const FailureCause cause = fault_explain(&trial, &failure);
        /* What stops the whole campaign is no fault of this trial's. */
        trial.record->status = error_is(failure, ERROR_FAILED) ? TRIAL_FAILED : TRIAL_INTERRUPTED;
        trial.record->reason = g_strdup(failure->message);
        trial.record->cause = cause;
        trial.record->will_repeat = cause == CAUSE_OTHER && trial.will_repeat;
    }
    if (!streq(trial.phase, "stopping"))
        enter_phase(&trial, "stopping");
    g_clear_pointer(&trial.server, server_free);
    context->target->ops->stop(context->target);
    enter_phase(&trial, NULL);
    g_free(trial.token);
    trial.record->seconds = now() - began;

    if (failure && !error_is(failure, ERROR_FAILED))
        g_propagate_error(error, g_steal_pointer(&failure));
    return trial.record;
}
