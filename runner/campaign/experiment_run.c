/* Opens the target of a planned experiment, and runs a campaign or a shell on it. */
#include "campaign/experiment.h"

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "plan/estimate.h"

bool experiment_check_machine(Experiment *experiment, Plan *plan, GError **error)
{
    return plan->target_kind->check_machine(&experiment->target, plan, error);
}

bool experiment_recover(const Experiment *experiment, GError **error)
{
    const TargetKind *kind = experiment->target.kind;
    return !kind->recover || kind->recover(&experiment->target, error);
}

void clean_up_after_killed_runs(void)
{
    const unsigned abandoned = journal_replay_abandoned();
    if (abandoned)
        say("cleaned up after %s that had been killed", format_count(abandoned, "run").text);
}

void announce_campaign(const Plan *plan, const char *where)
{
    const int profiled =
        range_length(shard_profile_rounds(plan->shard, plan->matrix->profile_rounds));
    say("%s: %s, %s%s%s, seed %s; %s", plan->matrix->name,
        format_count(plan->variants->len, "variant").text,
        plan->matrix->has_auto_rounds ? "rounds until a verdict"
                                      : format_rounds(plan->shard, plan->matrix->rounds).text,
        profiled ? " and " : "", profiled ? format_count(profiled, "profiled round").text : "",
        format_integer(plan->seed).text, where);
}

static void announce_on_target(const Plan *plan, const Target *target, Accel accel)
{
    const double seconds = estimate_campaign_seconds(plan, accel);
    const char *machine = plan->target_kind->runs_on_controller
                              ? target->accelerator ?: target->kind
                              : target->machine;
    const Matrix *matrix = plan->matrix;
    g_autofree char *where =
        matrix->has_auto_rounds
            ? g_strdup_printf("%s, with a budget of %s", machine,
                              format_duration(matrix->budget_seconds).text)
            : g_strdup_printf(
                  "%s, about %s once prepared", machine,
                  format_duration(seconds + estimate_profile_seconds(plan, accel)).text);
    announce_campaign(plan, where);
    if (matrix->has_auto_rounds && seconds > matrix->budget_seconds)
        say_warning("a verdict takes at least %d rounds, which may need about %s" HINT
                    "raise --budget, or shorten --duration",
                    matrix->rounds, format_duration(seconds).text);
}

/*
 * Takes the controller's lock, and refuses a matrix whose input files changed during the wait. Some
 * inputs are read before the wait but saved after it, so the results would not hold what ran.
 */
static ControllerLock *await_controller(const Matrix *matrix, IfBusy if_busy, GError **error)
{
    if (if_busy != IF_BUSY_WAIT)
        return controller_lock_take(if_busy, error);
    g_autoptr(ControllerLock) controller_lock = controller_lock_take(IF_BUSY_REFUSE, NULL);
    if (controller_lock)
        return g_steal_pointer(&controller_lock);

    g_autoptr(GPtrArray) before = matrix_input_checksums(matrix);
    controller_lock = controller_lock_take(IF_BUSY_WAIT, error);
    g_autoptr(GPtrArray) after = controller_lock ? matrix_input_checksums(matrix) : NULL;
    if (!after || !interrupt_check(error))
        return NULL;
    FOR_EACH (const Pair, input, before) {
        if (!streq(input->value, pairs_get(after, input->name))) {
            error_set(error, ERROR_INPUT,
                      "%s has changed while this campaign waited" HINT
                      "start again; give each waiting campaign files of its own",
                      input->name);
            return NULL;
        }
    }
    return g_steal_pointer(&controller_lock);
}

bool experiment_run(Experiment *experiment, Plan *plan, const CampaignOptions *options,
                    Campaign *campaign, GError **error)
{
    const TargetKind *kind = plan->target_kind;
    if (!controller_check_capacity(plan, error))
        return false;
    /* Another machine has a lock of its own, and the controller's load does not reach it. */
    g_autoptr(ControllerLock) controller_lock = NULL;
    if (kind->runs_on_controller) {
        controller_lock = await_controller(plan->matrix, options->if_busy, error);
        if (!controller_lock)
            return false;
    }
    const bool begins_here = !campaign->earlier && !campaign->group;
    if (begins_here)
        clean_up_after_killed_runs();
    plan->kept_trees = options->kept_trees;
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target =
        workspace ? kind->open(&experiment->target, plan, workspace, error) : NULL;
    if (!target)
        return false;

    const double seconds = estimate_campaign_seconds(plan, experiment->target.accel);
    if (begins_here)
        announce_on_target(plan, target, experiment->target.accel);
    campaign->retries = options->retries;
    campaign->supervisor = options->supervisor;
    campaign->estimated_trial_seconds = seconds / plan_trial_count(plan);
    campaign->workspace = workspace;
    campaign->controller_lock = controller_lock;
    if (!campaign_run(campaign, plan, target, error))
        return false;
    return !target->ops->restore || target->ops->restore(target, error) ||
           error_append(error, "\nthe results are whole: labrun report %s", campaign->results);
}

bool experiment_open_shell(Experiment *experiment, Plan *plan, bool *proven, GError **error)
{
    plan->needs_perf = false;
    if (!controller_check_capacity(plan, error))
        return false;
    clean_up_after_killed_runs();
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target =
        workspace ? plan->target_kind->open(&experiment->target, plan, workspace, error) : NULL;
    return target && debug_shell_run(plan, target, workspace->scratch, proven, error);
}
