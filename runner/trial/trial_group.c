#include "trial/trial_group.h"

#include "base/text.h"
#include "target/software.h"
#include "trial/fault.h"
#include "trial/trial_phases.h"

typedef struct {
    TrialContext *context;
    int slice_ms;
    GPtrArray *steps;   /* for each instance, the GArray of its variant's Steps */
    unsigned step;      /* the index of the step that all the trials are at */
    GPtrArray *running; /* the Trials that have not ended */
    GError *abort;      /* why none of them can go on, or NULL */
} TrialGroup;

static bool check_software(Trial *trial, const Step *step G_GNUC_UNUSED, GError **error)
{
    return software_check_unchanged(trial->shell, &trial->system, trial->variant, error);
}

/* Software that was replaced meanwhile explains a failure better than the failure does. */
static void look_for_changed_software(Trial *trial, GError **failure)
{
    g_autoptr(GError) change = NULL;
    if (!trial->shell || !error_is(*failure, ERROR_FAILED) ||
        check_software(trial, NULL, &change) || !error_is(change, ERROR_NOT_READY))
        return;
    g_error_free(*failure);
    *failure = g_steal_pointer(&change);
}

static void end_trial(TrialGroup *group, Trial *trial)
{
    trial->phase_began = now();
    if (!streq(trial->phase, "stopping"))
        enter_phase(trial, "stopping");
    trial_end(trial);
    charge_phase(trial);
    /* The trials of a group share its time, so each one's length is the sum of its own phases. */
    trial->record->seconds = 0;
    FOR_EACH (const Metric, phase, trial->record->phases)
        trial->record->seconds += phase->value;
    g_ptr_array_remove(group->running, trial);
}

static void record_failure(TrialGroup *group, Trial *trial, GError *failure)
{
    g_clear_pointer(&trial->measuring, measuring_free);
    if (error_is(failure, ERROR_SLICES_DISTORT)) {
        if (group->context->plan->matrix->slice_mode == SLICE_AUTO) {
            group->abort = failure;
            return;
        }
        g_prefix_error(&failure, "slices cannot measure this, because ");
        error_append(&failure, HINT "set `slice: auto`, `slice: off` or a longer slice");
        trial->will_repeat = true;
    }
    look_for_changed_software(trial, &failure);
    const FailureCause cause = fault_explain(trial, &failure);
    /* A failure that stops the whole campaign is not this trial's fault. */
    if (!error_is(failure, ERROR_FAILED)) {
        group->abort = failure;
        return;
    }
    trial->record->status = TRIAL_FAILED;
    trial->record->reason = g_strdup(failure->message);
    trial->record->cause = cause;
    trial->record->will_repeat = cause == CAUSE_OTHER && trial->will_repeat;
    g_error_free(failure);
    /* On a shared kernel, the server would otherwise live on beside the other variants. */
    if (trial->is_sliced && cause == CAUSE_OTHER && !group->context->target->is_disposable)
        trial_stop_server(trial, STOP_DISCARDING_DATA, NULL);
    charge_phase(trial);
    end_trial(group, trial);
}

/* Returns NULL after the last step. */
static const Step *step_of(const TrialGroup *group, Instance instance)
{
    const GArray *steps = group->steps->pdata[instance];
    return group->step < steps->len ? &g_array_index(steps, Step, group->step) : NULL;
}

static bool run_stage_of(TrialGroup *group, Trial *trial, TrialStage *stage)
{
    if (group->abort)
        return false;
    GError *failure = NULL;
    trial->phase_began = now();
    const bool passed = stage(trial, step_of(group, trial->instance), &failure);
    charge_phase(trial);
    if (!passed)
        record_failure(group, trial, failure);
    return passed;
}

/* A trial that fails leaves the group, and the others go on. */
static void run_stage(TrialGroup *group, TrialStage *stage)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_copy(group->running, NULL, NULL);
    FOR_EACH (Trial, trial, trials)
        run_stage_of(group, trial, stage);
}

static bool stop_server_before(Trial *trial, const Step *step, GError **error)
{
    return trial_stop_server(trial, step->renews_data ? STOP_DISCARDING_DATA : STOP_KEEPING_DATA,
                             error);
}

static bool stop_last_server(Trial *trial, const Step *step G_GNUC_UNUSED, GError **error)
{
    return trial->context->target->is_disposable ||
           trial_stop_server(trial, STOP_DISCARDING_DATA, error);
}

static bool start_server(Trial *trial, const Step *step, GError **error)
{
    /* The first start on a crashed cluster is the recovery, and so the measurement. */
    if (step->workload->writes)
        return trial_renew_data(trial, step, error);
    return trial_start_server(trial, step, error) &&
           (!trial->is_sliced || check_data_fits_slices(trial, step, error));
}

static bool finish_measuring(Trial *trial, const Step *step, GError **error)
{
    return measuring_finish(trial, step, error) && fault_check_room(trial->context, error);
}

static bool run_fake_steps(Trial *trial, const Step *step G_GNUC_UNUSED, GError **error)
{
    return trial->context->run_steps(trial, error);
}

/* On a shared kernel, the first trial whose boot succeeds has booted for those after it. */
static void boot_all(TrialGroup *group)
{
    const bool shares_kernel = group->context->plan->target_kind->slicing.shares_kernel;
    g_autoptr(GPtrArray) trials = g_ptr_array_copy(group->running, NULL, NULL);
    const Trial *owner = NULL;
    FOR_EACH (Trial, trial, trials) {
        trial->boot_owner = owner;
        if (run_stage_of(group, trial, trial_boot) && shares_kernel && !owner)
            owner = trial;
    }
    /* Every boot so far is known only now, since a shared one must count as fresh for all. */
    FOR_EACH (const Trial, trial, trials)
        if (trial->boot && trial->boot->boot_id)
            strings_add_once(group->context->boot_ids, trial->boot->boot_id);
}

static void await_loads(const TrialGroup *group)
{
    if (group->abort || group->running->len == 0)
        return;
    const double began = now();
    loads_await(group->running, group->slice_ms);
    FOR_EACH (const Trial, trial, group->running)
        metrics_add(trial->record->phases, trial->phase, (now() - began) / group->running->len);
}

/* The variants' steps agree in their number and in what they renew, so the first speaks for all. */
static void run_steps(TrialGroup *group)
{
    for (const Step *step; (step = step_of(group, FIRST_INSTANCE)); group->step++) {
        if (step->starts_server)
            run_stage(group, stop_server_before);
        if (step->boots)
            boot_all(group);
        if (step->starts_server)
            run_stage(group, start_server);
        if (step->workload->kind == WORKLOAD_SERVER) {
            run_stage(group, measuring_time_start);
            continue;
        }
        run_stage(group, measuring_prepare);
        run_stage(group, measuring_start);
        await_loads(group);
        run_stage(group, finish_measuring);
    }
    run_stage(group, stop_last_server);
    run_stage(group, check_software);
}

static void record_abort(TrialRecord *record, const GError *abort)
{
    const bool distorts = error_is(abort, ERROR_SLICES_DISTORT);
    record->status = TRIAL_INTERRUPTED;
    record->cause = distorts ? CAUSE_SLICES_DISTORT : CAUSE_NONE;
    record->reason =
        distorts ? g_strdup_printf(SLICES_OFF_SENTENCE, abort->message) : g_strdup(abort->message);
}

GPtrArray *trial_group_run(TrialContext *context, const GArray *requests, int slice_ms,
                           GError **error)
{
    g_autofree Trial *trials = g_new(Trial, requests->len);
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_autoptr(GPtrArray) steps = list_new(g_array_unref);
    GPtrArray *records = list_new(trial_record_free);
    for (Instance instance = 0; instance < requests->len; instance++) {
        const TrialRequest *request = &g_array_index(requests, TrialRequest, instance);
        Trial *trial = &trials[instance];
        *trial =
            trial_begin(context, request->scheduled, request->number, request->attempt, instance);
        trial->is_sliced = slice_ms > 0;
        trial->record->slice_ms = slice_ms;
        g_ptr_array_add(steps, steps_of(context->plan, trial->variant));
        g_ptr_array_add(running, trial);
        g_ptr_array_add(records, trial->record);
    }

    TrialGroup group = {
        .context = context, .slice_ms = slice_ms, .steps = steps, .running = running};
    if (context->run_steps)
        run_stage(&group, run_fake_steps);
    else
        run_steps(&group);
    while (running->len > 0) {
        Trial *trial = running->pdata[0];
        if (group.abort)
            record_abort(trial->record, group.abort);
        end_trial(&group, trial);
    }
    if (error_is(group.abort, ERROR_SLICES_DISTORT))
        g_error_free(group.abort);
    else if (group.abort)
        g_propagate_error(error, group.abort);
    return records;
}
