#include "cli/campaign_options.h"

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "plan/estimate.h"

#define MOST_RETRIES 10

bool campaign_options_read(CampaignOptions *campaign_options, GError **error)
{
    int64_t retries;
    const char *text = campaign_options->retries_text ?: "1";
    if (!parse_integer(text, &retries) || retries < 0 || retries > MOST_RETRIES)
        return fail(error, ERROR_INPUT,
                    "--retries %s is not valid" HINT "give a whole number from 0 to %d", text,
                    MOST_RETRIES);
    campaign_options->retries = (int)retries;
    return if_busy_parse(campaign_options->if_busy_text ?: "wait", &campaign_options->if_busy,
                         error);
}

void campaign_options_clear(CampaignOptions *campaign_options)
{
    g_free(campaign_options->retries_text);
    g_free(campaign_options->if_busy_text);
}

/*
 * Some inputs are read before the wait and some after it, and all are saved after it. One that
 * changed meanwhile would leave results whose saved inputs are not what ran.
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

bool run_and_report(const CampaignOptions *campaign_options, Experiment *experiment, Plan *plan,
                    Campaign *campaign, GError **error)
{
    if (!controller_check_capacity(plan, error))
        return false;
    /* A host has a lock of its own, and the controller's load does not reach it. */
    g_autoptr(ControllerLock) controller_lock =
        experiment->host ? NULL : await_controller(plan->matrix, campaign_options->if_busy, error);
    if (!experiment->host && !controller_lock)
        return false;
    if (!campaign->earlier && !campaign->group)
        clean_up_after_killed_runs();
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target =
        workspace ? experiment_target(experiment, plan, workspace, error) : NULL;
    if (!target)
        return false;

    const double seconds = estimate_campaign_seconds(plan, experiment->target.accel);
    if (!campaign->earlier && !campaign->group)
        say("%s: %s, %s, seed %s; %s, about %s once prepared", plan->matrix->name,
            format_count(plan->variants->len, "variant").text,
            format_rounds(plan->shard, plan->matrix->rounds).text, format_integer(plan->seed).text,
            experiment->host ? target->machine : target->accelerator ?: target->kind,
            format_duration(seconds).text);
    campaign->retries = campaign_options->retries;
    campaign->estimated_trial_seconds = seconds / plan_trial_count(plan);
    campaign->workspace = workspace;
    campaign->controller_lock = controller_lock;
    if (!campaign_run(campaign, plan, target, error))
        return false;
    return !target->ops->restore || target->ops->restore(target, error) ||
           error_append(error, "\nthe results are whole: labrun report %s", campaign->results);
}
