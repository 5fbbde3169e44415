/* What one trial does around its measurements: it boots, starts the server, and stops. */
#include "trial/trial.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "dataset/dataset.h"
#include "results/results_record.h"
#include "trial/route.h"
#include "trial/trial_phases.h"

static DataSet data_for(const Trial *trial, const Step *step)
{
    return dataset_for(trial->context->target, trial->variant, step->workload, step->scale);
}

/* Each boot has its own token and console log, whose names are numbered from the second boot on. */
static bool boot_fresh(Trial *trial, const Step *step, GError **error)
{
    const bool boots = trial->variant->target_kind->boots;
    enter_phase(trial, boots ? "booting" : "beginning");
    trial->boot = record_add_boot(trial->record);
    trial->shell = NULL;
    trial->client_machine = NULL;
    const unsigned number = trial->record->boots->len;
    g_autofree char *suffix = number > 1 ? g_strdup_printf("-%u", number) : g_strdup("");
    const Trial *owner = trial->boot_owner ?: trial;
    g_free(trial->token);
    trial->token = g_strconcat(owner->record->uuid, suffix, NULL);
    if (boots)
        trial->boot->log = g_strdup_printf("%s/console%s.log", owner->record->folder, suffix);
    g_autofree char *console = boots ? log_path(trial, trial->boot->log) : NULL;
    g_autofree char *folder = log_path(trial, trial->record->folder);
    if (!folder_make(folder, error))
        return false;

    Target *target = trial->context->target;
    const DataSet set = data_for(trial, step);
    g_autofree char *next_data = step->renews_data ? dataset_key(&set) : NULL;
    const BootRequest request = {.variant = trial->variant,
                                 .cmdline = trial->variant->applied.cmdline,
                                 .token = trial->token,
                                 .console_log = console,
                                 .keeps_data = !step->renews_data,
                                 .next_data = next_data,
                                 .needs_perf = trial->record->is_profiled,
                                 .shares_boot = owner != trial,
                                 .instance = trial->instance};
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
        trial->context->target->ops->stop(trial->context->target, trial->instance);
    return boot_fresh(trial, step, error) && set_up_kernel(trial, error) &&
           check_boot(trial, error) && route_open_machine(trial, error);
}

bool trial_renew_data(Trial *trial, const Step *step, GError **error)
{
    enter_phase(trial, "copying the data");
    const DataSet set = data_for(trial, step);
    return dataset_renew(&set, trial->context->target, trial->instance, error);
}

/*
 * The luck of a server's addresses moves its speed by a percent or two. The variants of a sliced
 * round therefore share one random layout, so that the luck cancels. Different programs cannot
 * share a layout, and one that stayed fixed for each would favour one of them in every round.
 */
static int32_t choose_layout(const Trial *trial)
{
    const TrialContext *context = trial->context;
    FOR_EACH (const Variant, variant, context->plan->variants) {
        const System *system = context->target->ops->system_of(context->target, variant);
        if (!trial->is_sliced || !streq(system->id, trial->system.id) ||
            !streq(variant->asked->bindir, trial->variant->asked->bindir))
            return 0;
    }
    const guint32 seed[] = {(guint32)context->plan->seed, trial->record->round, trial->start_count};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));
    return g_rand_int_range(random, 1, G_MAXINT32);
}

bool trial_launch_server(Trial *trial, CacheState cache, const char *stopwatch, GError **error)
{
    enter_phase(trial, "starting PostgreSQL");
    const PgPaths *paths = &trial->system.paths;
    trial->start = record_add_start(trial->boot);
    if (cache == CACHE_COLD && !cache_state_evict(trial, error))
        return false;

    trial->start->log = log_name(trial, "server", ++trial->start_count);
    g_autofree char *log = log_path(trial, trial->start->log);
    Applied applied = trial->variant->applied;
    applied.layout = choose_layout(trial);
    applied.stopwatch = stopwatch;
    applied.launcher = profiling_launcher(trial);
    trial->server = server_start(trial->shell, paths, &applied, log, error);
    return trial->server != NULL;
}

bool trial_start_server(Trial *trial, const Step *step, GError **error)
{
    return (!step->renews_data || trial_renew_data(trial, step, error)) &&
           trial_launch_server(trial, step->workload->cache, NULL, error) &&
           check_server(trial, step->workload, error);
}

bool trial_stop_server(Trial *trial, StopMode mode, GError **error)
{
    if (!trial->server)
        return true;
    enter_phase(trial, "stopping");
    if (!server_stop(trial->server, mode, error))
        return false;
    g_clear_pointer(&trial->server, server_free);
    return true;
}

Trial trial_begin(TrialContext *context, const ScheduledTrial *scheduled, unsigned number,
                  int attempt, Instance instance)
{
    Target *target = context->target;
    Trial trial = {
        .context = context,
        .number = number,
        .variant = scheduled->variant,
        .instance = instance,
        .system = *target->ops->system_of(target, scheduled->variant),
        .record = results_begin_trial(target, scheduled, MAX(number, 1), attempt),
    };
    if (target->ops->place)
        target->ops->place(target, trial.variant, instance, &trial.system.paths);
    return trial;
}

void trial_end(Trial *trial)
{
    g_clear_pointer(&trial->measuring, measuring_free);
    g_clear_pointer(&trial->server, server_free);
    trial->context->target->ops->stop(trial->context->target, trial->instance);
    trial->shell = NULL;
    trial->client_machine = NULL;
    g_clear_pointer(&trial->token, g_free);
}

static ShortText time_left(const Trial *trial)
{
    const TrialContext *context = trial->context;
    const double own =
        forecast_seconds(context->forecast, trial->variant->name, trial->record->phases);
    return format_duration(MAX(own + context->later_seconds, 1));
}

char *trial_label(const TrialContext *context, unsigned number)
{
    const char *noun = context->is_profiling ? "profiled trial" : "trial";
    return context->trial_count ? g_strdup_printf("%s %u of %u", noun, number, context->trial_count)
                                : g_strdup_printf("%s %u", noun, number);
}

void show_progress(const Trial *trial, const char *activity)
{
    const TrialContext *context = trial->context;
    g_autofree char *label = trial_label(context, trial->number);
    g_autofree char *outlook = trial->number ? context->describe_outlook(context) : NULL;
    if (trial->number == 0)
        progress("%s", activity);
    else if (outlook)
        progress("%s; %s", activity, outlook);
    else
        progress("%s, %s, about %s left", label, activity, time_left(trial).text);
}

void charge_phase(Trial *trial)
{
    if (trial->phase)
        metrics_add(trial->record->phases, trial->phase, now() - trial->phase_began);
    trial->phase_began = now();
}

void enter_phase(Trial *trial, const char *phase)
{
    charge_phase(trial);
    trial->phase = phase;
    g_autofree char *activity = g_strdup_printf("%s: %s", trial->variant->name, phase);
    show_progress(trial, activity);
}

char *log_name(const Trial *trial, const char *kind, unsigned number)
{
    return g_strdup_printf("%s/%s-%u.log", trial->record->folder, kind, number);
}

char *log_path(const Trial *trial, const char *name)
{
    return path_join(trial->context->results, name);
}
