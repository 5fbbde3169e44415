#include "campaign/campaign.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "campaign/prepare.h"
#include "campaign/trial_loop.h"
#include "results/campaign_progress.h"
#include "results/rerun.h"
#include "results/results_record.h"

bool campaign_say_how_to_go_on(const Campaign *campaign, GError **error)
{
    const bool is_plain = g_regex_match_simple("^[\\w./+-]+\\z", campaign->results, G_REGEX_RAW, 0);
    g_autofree char *folder =
        is_plain ? g_strdup(campaign->results) : g_shell_quote(campaign->results);
    return error_append(error, "\nthe trials that finished are kept; to go on: labrun resume %s",
                        folder);
}

static bool prepare(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (campaign_prepare(plan, target, campaign->workspace->scratch, error))
        return true;
    if (!error_is(*error, ERROR_INTERRUPTED))
        return false;
    if (campaign->earlier)
        return campaign_say_how_to_go_on(campaign, error);
    return error_append(error, "\nno trial has run, and what was prepared is cached; to go on, "
                               "give the same command again");
}

static bool is_shared(const Campaign *campaign, const Plan *plan)
{
    return campaign->group || plan->shard.count > 0 ||
           (campaign->earlier && campaign->earlier->machines->len > 0);
}

static Store *begin(Campaign *campaign, Plan *plan, Target *target, ResultsLock **results_lock,
                    GError **error)
{
    /* Preparing can take an hour, in which the user may go on editing the originals. */
    g_autofree char *inputs = path_join(campaign->workspace->scratch, "as-started");
    if (!folder_make(inputs, error) || !matrix_save(plan->matrix, inputs, error) ||
        !prepare(campaign, plan, target, error))
        return NULL;
    if (!campaign->results)
        campaign->results = results_make_default_folder(plan->matrix->name, error);
    if (campaign->results)
        *results_lock =
            results_lock_take_new(campaign->results, campaign->workspace->journal, error);
    return *results_lock ? results_create(campaign->results, inputs, plan, target,
                                          is_shared(campaign, plan), error)
                         : NULL;
}

static Store *take_up(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (!results_lock_sign(campaign->results_lock, campaign->workspace->journal, error) ||
        !prepare(campaign, plan, target, error))
        return NULL;
    return results_reopen(campaign->results, campaign->earlier, plan, target, error);
}

/* The first host that is ready makes the results. */
static Store *join_group(const Campaign *campaign, Plan *plan, Target *target, GError **error)
{
    if (!campaign_prepare(plan, target, campaign->workspace->scratch, error))
        return NULL;
    g_auto(Fd) scheduled = host_group_lock(campaign->group, "joining", error);
    if (scheduled < 0)
        return NULL;
    if (!store_exists(campaign->results))
        return results_create(campaign->results, campaign->group->inputs, plan, target, true,
                              error);
    g_autoptr(CampaignRecord) so_far = store_read(campaign->results, error);
    return so_far ? results_reopen(campaign->results, so_far, plan, target, error) : NULL;
}

static GPtrArray *boot_ids_of(const CampaignRecord *earlier)
{
    GPtrArray *ids = list_new(g_free);
    if (earlier)
        FOR_EACH (const TrialRecord, trial, earlier->trials)
            FOR_EACH (const BootRecord, boot, trial->boots)
                strings_add_all(ids, boot->boot_id, NULL);
    return ids;
}

static Forecast *forecast_for(const Campaign *campaign)
{
    Forecast *forecast = forecast_new(campaign->estimated_trial_seconds);
    if (campaign->earlier)
        FOR_EACH (const TrialRecord, trial, campaign->earlier->trials)
            forecast_learn(forecast, trial);
    return forecast;
}

static bool run_alone(const Campaign *campaign, TrialContext *context, Store *store, GError **error)
{
    say("results go to %s", campaign->results);
    g_autoptr(CampaignProgress) campaign_progress =
        campaign_progress_new(context->plan, campaign->results, campaign->earlier);
    g_autoptr(GArray) pending = campaign_progress_pending(
        campaign_progress, plan_rounds(context->plan), context->target->machine);
    return attempts_run(context, store, pending, campaign->retries, error) ||
           campaign_say_how_to_go_on(campaign, error);
}

static bool run_in_group(const Campaign *campaign, TrialContext *context, Store *store,
                         GError **error)
{
    const Variant *baseline = context->plan->variants->pdata[0];
    for (;;) {
        g_auto(Batch) batch = {.lock = -1};
        if (!scheduler_take_batch(campaign->group, context->plan, context->results,
                                  context->target->machine, &batch, error))
            return false;
        if (!batch.trials)
            return true;
        context->beyond_seconds =
            batch.trials_beyond * forecast_seconds(context->forecast, baseline->name, NULL);
        if (!attempts_run(context, store, batch.trials, campaign->retries, error))
            return false;
    }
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
                                 ? take_up(campaign, plan, target, error)
                                 : begin(campaign, plan, target, &results_lock, error);
    return store && trial_loop_run(campaign, plan, target, store, error);
}

bool trial_loop_run(const Campaign *campaign, const Plan *plan, Target *target, Store *store,
                    GError **error)
{
    g_autoptr(GPtrArray) boot_ids = boot_ids_of(campaign->earlier);
    g_autoptr(GHashTable) boot_failures = g_hash_table_new(NULL, NULL);
    g_autoptr(Forecast) forecast = forecast_for(campaign);
    TrialContext context = {.plan = plan,
                            .target = target,
                            .results = campaign->results,
                            .scratch = campaign->workspace->scratch,
                            .controller_lock = campaign->controller_lock,
                            .boot_ids = boot_ids,
                            .boot_failures = boot_failures,
                            .is_shared = is_shared(campaign, plan),
                            .forecast = forecast,
.trial_count = plan->schedule->len,
.run_steps = campaign->run_steps};
    return campaign->group ? run_in_group(campaign, &context, store, error)
                           : run_alone(campaign, &context, store, error);
}
