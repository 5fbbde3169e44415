#include "campaign/campaign.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "campaign/prepare.h"
#include "campaign/trial_loop.h"
#include "results/rerun.h"
#include "results/results_record.h"

bool campaign_say_how_to_go_on(const Campaign *campaign, GError **error)
{
    g_autofree char *folder = shell_word(campaign->results);
    return error_append(error, "\nthe trials that finished are kept; to go on: labrun resume %s",
                        folder);
}

static bool prepare(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (campaign_prepare(plan, target, campaign->workspace->scratch, error))
        return true;
    if (!error_is(*error, ERROR_INTERRUPTED) || campaign->supervisor)
        return false;
    if (campaign->earlier && !campaign->new_stage && !campaign->new_profile)
        return campaign_say_how_to_go_on(campaign, error);
    return error_append(error, "\nno trial has run, and what was prepared is cached; to go on, "
                               "give the same command again");
}

static Store *start_new(Campaign *campaign, Plan *plan, Target *target, ResultsLock **results_lock,
                        GError **error)
{
    /* Preparing can take an hour, in which the user may go on editing the matrix and its files. */
    g_autofree char *inputs = path_join(campaign->workspace->scratch, "as-started");
    if (!folder_make(inputs, error) || !matrix_save(plan->matrix, inputs, error) ||
        !prepare(campaign, plan, target, error))
        return NULL;
    if (!campaign->results)
        campaign->results = results_make_default_folder(plan->matrix->name, error);
    if (campaign->results)
        *results_lock =
            results_lock_take_new(campaign->results, campaign->workspace->journal, error);
    if (!*results_lock)
        return NULL;
    const bool is_shared = plan->shard.count > 0;
    return results_create(campaign->results, inputs, plan, target, is_shared, error);
}

bool campaign_awaits_stage(const Campaign *campaign, const CampaignRecord *so_far)
{
    if (campaign->new_stage)
        return so_far->rounds < campaign->new_stage->first_round;
    return campaign->new_profile && campaign->earlier &&
           so_far->profile_stages->len == campaign->earlier->profile_stages->len;
}

/* Of a group's hosts, only the first to come here begins the new stage. */
static Store *reopen(const Campaign *campaign, const CampaignRecord *so_far, const Plan *plan,
                     Target *target, GError **error)
{
    if (campaign_awaits_stage(campaign, so_far))
        return results_extend(campaign->results, so_far, campaign->new_stage, campaign->new_profile,
                              plan, target, error);
    return results_reopen(campaign->results, so_far, plan, target, error);
}

static Store *resume(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (!results_lock_sign(campaign->results_lock, campaign->workspace->journal, error) ||
        !prepare(campaign, plan, target, error))
        return NULL;
    return reopen(campaign, campaign->earlier, plan, target, error);
}

/* The first host of the group to finish preparing creates the results. */
static Store *join_group(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (!campaign_prepare(plan, target, campaign->workspace->scratch, error))
        return NULL;
    g_auto(Fd) lock = host_group_lock(campaign->group, "joining", error);
    if (lock < 0)
        return NULL;
    if (!store_exists(campaign->results))
        return results_create(campaign->results, campaign->group->inputs, plan, target, true,
                              error);
    g_autoptr(CampaignRecord) so_far = store_read(campaign->results, error);
    return so_far ? reopen(campaign, so_far, plan, target, error) : NULL;
}

bool campaign_run(Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (!rerun_pin_sources(plan, error))
        return false;
    if (campaign->earlier)
        results_recall_data(campaign->results, campaign->earlier, plan);
    g_autoptr(ResultsLock) results_lock = NULL;
    g_autoptr(Store) store = campaign->group ? join_group(campaign, plan, target, error)
                             : campaign->earlier
                                 ? resume(campaign, plan, target, error)
                                 : start_new(campaign, plan, target, &results_lock, error);
    if (!store)
        return false;

    /* The process that started a group speaks for all its hosts, as a supervisor does. */
    if (campaign->group || campaign->supervisor)
        return trial_loop_run(campaign, plan, target, store, error);
    say("results go to %s", campaign->results);
    return trial_loop_run(campaign, plan, target, store, error) ||
           campaign_say_how_to_go_on(campaign, error);
}
