/*
 * A trial, from top to bottom: boot, start the server, measure each step, and stop. A later step
 * boots or starts the server again if the plan says so.
 */
#include "trial/trial.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "dataset/dataset.h"
#include "results/results_record.h"
#include "target/software.h"
#include "trial/fault.h"
#include "trial/trial_phases.h"

/* Each boot has its own token and console log, whose names are numbered from the second boot on. */
static bool boot_fresh(Trial *trial, bool keeps_data, GError **error)
{
    const bool boots = trial->variant->target_kind->boots;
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

static bool set_up_kernel(Trial *trial, GError **error)
{
    enter_phase(trial, "checking the kernel");
    if (kernel_files_write(trial->shell, trial->variant->applied.kernel_files, error))
        return true;
    /* The kernel will lack the same file, or refuse the same value, at every boot. */
    trial->will_repeat = true;
    return false;
}

bool trial_boot(Trial *trial, const Step *step, GError **error)
{
    if (trial->shell && step->renews_data)
        trial->context->target->ops->stop(trial->context->target);
    return boot_fresh(trial, !step->renews_data, error) && set_up_kernel(trial, error) &&
           check_boot(trial, error);
}

static bool renew_data(Trial *trial, const Step *step, GError **error)
{
    enter_phase(trial, "copying the data");
    const DataSet set =
        dataset_for(trial->context->target, trial->variant, step->workload, step->scale);
    return dataset_renew(&set, trial->context->target, error);
}

static bool start_server(Trial *trial, CacheState cache, GError **error)
{
    enter_phase(trial, "starting PostgreSQL");
    const PgPaths *paths = &trial->system->paths;
    trial->start = record_add_start(trial->boot);
    if (cache == CACHE_COLD && !cache_state_evict(trial, error))
        return false;

    trial->start->log = log_name(trial, "server", ++trial->start_count);
    g_autofree char *log = log_path(trial, trial->start->log);
    trial->server = server_start(trial->shell, paths, &trial->variant->applied, log, error);
    return trial->server != NULL;
}

bool trial_start_server(Trial *trial, const Step *step, GError **error)
{
    return (!step->renews_data || renew_data(trial, step, error)) &&
           start_server(trial, step->workload->cache, error) &&
           check_server(trial, step->workload, error);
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
        if (!warm_up_and_measure(trial, step, error) || !fault_check_room(trial->context, error))
            return false;
    }
    return trial->context->target->is_disposable || stop_server(trial, STOP_DISCARDING_DATA, error);
}

/* Software that was replaced meanwhile voids a good trial, and explains a failed one. */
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

TrialRecord *trial_run(TrialContext *context, const ScheduledTrial *scheduled, unsigned number,
                       int attempt, GError **error)
{
    const double began = now();
    Trial trial = {
        .context = context,
        .number = number,
        .variant = scheduled->variant,
        .system = context->target->ops->system_of(context->target, scheduled->variant),
        .record = results_begin_trial(context->target, scheduled, number, attempt),
    };

    g_autoptr(GError) failure = NULL;
    if (!(context->run_steps ?: run_on_same_software)(&trial, &failure)) {
        const FailureCause cause = fault_explain(&trial, &failure);
        /* A failure that stops the whole campaign is not this trial's fault. */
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

static ShortText time_left(const Trial *trial)
{
    const TrialContext *context = trial->context;
    const double own =
        forecast_seconds(context->forecast, trial->variant->name, trial->record->phases);
    return format_duration(MAX(own + context->later_seconds, 1));
}

void enter_phase(Trial *trial, const char *phase)
{
    if (trial->phase)
        metrics_add(trial->record->phases, trial->phase, now() - trial->phase_began);
    trial->phase = phase;
    trial->phase_began = now();
    if (phase && trial->number == 0)
        progress("%s: %s", trial->variant->name, phase);
    else if (phase)
        progress("trial %u of %u, %s: %s, about %s left", trial->number,
                 trial->context->trial_count, trial->variant->name, phase, time_left(trial).text);
}

char *log_name(const Trial *trial, const char *kind, unsigned number)
{
    return g_strdup_printf("%s/%s-%u.log", trial->record->folder, kind, number);
}

char *log_path(const Trial *trial, const char *name)
{
    return path_join(trial->context->results, name);
}
