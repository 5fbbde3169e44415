#include "fleet/fleet.h"

#include "analysis/look.h"
#include "base/cache.h"
#include "base/message.h"
#include "base/text.h"
#include "base/wait.h"
#include "base/workers.h"
#include "campaign/stopping_rule.h"
#include "store/store.h"

/* The work on a campaign. Each host's process has its own copy of all this, and may change it. */
typedef struct {
    Experiment *experiment;
    Plan *plan;
    const CampaignOptions *options;
    Campaign *campaign;
} Job;

/* The hosts whose processes failed. */
typedef struct {
    char *names;    /* the hosts' names between commas, or NULL if none failed */
    ErrorKind kind; /* the code for an error that reports them */
} FailedHosts;

static void failed_hosts_clear(FailedHosts *failed)
{
    g_free(failed->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FailedHosts, failed_hosts_clear)

static FailedHosts on_each_host(Work *work, const Job *job)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const HostSettings, host, job->experiment->host_list)
        strings_add_all(names, host->name, NULL);
    g_autoptr(GArray) outcomes = workers_run(names, work, job);

    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    ErrorKind kind = ERROR_INPUT;
    for (unsigned i = 0; i < names->len; i++) {
        const WorkOutcome outcome = g_array_index(outcomes, WorkOutcome, i);
        if (outcome != WORK_DONE)
            g_ptr_array_add(failed, names->pdata[i]);
        if (outcome == WORK_FAILED)
            kind = ERROR_NOT_READY;
    }
    return (FailedHosts){failed->len > 0 ? strings_join(failed, ", ") : NULL, kind};
}

static const Job *job_for_host(unsigned index, const void *context)
{
    const Job *job = context;
    job->experiment->target.host = job->experiment->host_list->pdata[index];
    return job;
}

static bool check_host(unsigned index, const void *context, GError **error)
{
    const Job *job = job_for_host(index, context);
    return experiment_check_machine(job->experiment, job->plan, error);
}

bool fleet_check(Experiment *experiment, Plan *plan, GError **error)
{
    if (!experiment_has_many_hosts(experiment))
        return experiment_check_machine(experiment, plan, error);

    const Job job = {.experiment = experiment, .plan = plan};
    g_auto(FailedHosts) unfit = on_each_host(check_host, &job);
    if (interrupt_signal())
        return fail(error, ERROR_INTERRUPTED, "interrupted");
    return !unfit.names || fail(error, unfit.kind,
                                "%s cannot take part, and no host was changed" HINT
                                "fix the errors above, or leave out each host that has one",
                                unfit.names);
}

/* An extension has begun only once a host has passed the check of its identity. */
static bool has_begun(const Campaign *campaign, const CampaignRecord *so_far)
{
    return so_far && !campaign_awaits_stage(campaign, so_far);
}

static bool is_finished(const Job *job, const CampaignRecord *so_far)
{
    return has_begun(job->campaign, so_far) &&
           scheduler_is_finished(job->plan, job->campaign->results, so_far);
}

static bool run_on_host(unsigned index, const void *context, GError **error)
{
    const Job *job = job_for_host(index, context);
    if (job->campaign->earlier && !experiment_recover(job->experiment, error))
        return false;
    g_autoptr(CampaignRecord) so_far = store_read(job->campaign->results, NULL);
    return is_finished(job, so_far) ||
           experiment_run(job->experiment, job->plan, job->options, job->campaign, error);
}

/* Saves the inputs and checks every host, before it makes and locks the results folder. */
static ResultsLock *begin_campaign(const Job *job, const HostGroup *group, const Journal *journal,
                                   GError **error)
{
    Campaign *campaign = job->campaign;
    const Matrix *matrix = job->plan->matrix;
    if (!folder_make(group->inputs, error) || !matrix_save(matrix, group->inputs, error) ||
        !fleet_check(job->experiment, job->plan, error))
        return NULL;
    g_autofree char *where = g_strconcat("on ", format_count(group->size, "host").text, NULL);
    announce_campaign(job->plan, where);
    if (!campaign->results)
        campaign->results = results_make_default_folder(matrix->name, error);
    return campaign->results ? results_lock_take_new(campaign->results, journal, error) : NULL;
}

static bool check_finished(const Job *job, const FailedHosts *failed, GError **error)
{
    const Campaign *campaign = job->campaign;
    g_autoptr(CampaignRecord) so_far = store_read(campaign->results, NULL);
    if (interrupt_signal())
        error_set(error, ERROR_INTERRUPTED, "interrupted");
    else if (!is_finished(job, so_far))
        error_set(error, failed->kind, "every host has dropped out, for the reasons above");
    else if (failed->names)
        say_warning("every round is finished, but %s met the trouble above" HINT
                    "`labrun host restore NAME` restores a host, once it answers again",
                    failed->names);
    if (*error && has_begun(campaign, so_far) && !job->options->supervisor)
        campaign_say_how_to_go_on(campaign, error);
    return !*error;
}

static bool run_on_many_hosts(const Job *job, GError **error)
{
    Campaign *campaign = job->campaign;
    g_autofree char *node = cache_node_folder();
    if (node)
        return fail(error, ERROR_INPUT,
                    "several hosts write to one database, which LABRUN_NODE_DIR would copy" HINT
                    "unset that variable, and put the results on a local disk");
    /* A desktop's GIO would start threads, which a fork does not copy. */
    g_setenv("GIO_USE_VFS", "local", true);
    if (!campaign->earlier)
        clean_up_after_killed_runs();
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;

    g_autofree char *inputs = path_join(workspace->scratch, "as-started");
    const HostGroup group = {workspace->runtime, inputs, (int)job->experiment->host_list->len};
    g_autoptr(ResultsLock) results_lock =
        campaign->earlier ? NULL : begin_campaign(job, &group, workspace->journal, error);
    if (campaign->earlier ? !results_lock_sign(campaign->results_lock, workspace->journal, error)
                          : !results_lock)
        return false;
    say("results go to %s", campaign->results);

    campaign->group = &group;
    g_auto(FailedHosts) failed = on_each_host(run_on_host, job);
    campaign->group = NULL;
    return check_finished(job, &failed, error);
}

bool fleet_run(Experiment *experiment, Plan *plan, const CampaignOptions *options, char **results,
               GError **error)
{
    Campaign campaign = {.results = *results};
    const bool finished =
        experiment_has_many_hosts(experiment)
            ? run_on_many_hosts(&(Job){experiment, plan, options, &campaign}, error)
            : experiment_run(experiment, plan, options, &campaign, error);
    *results = campaign.results;
    return finished;
}

static bool check_has_database(const char *folder, GError **error)
{
    g_autofree char *database = path_join(folder, STORE_FILE);
    return file_exists(database) ||
           fail(error, ERROR_INPUT,
                "there is no %s" HINT "name a results folder. A campaign that ended before its "
                "first trial has none: give its command again",
                database);
}

/* Results that are locked, with the experiment and the plan that go on with them. */
typedef struct {
    char *folder;
    ResultsLock *lock;
    CampaignRecord *record;
    Experiment experiment;
    Plan *plan;
} Earlier;

static void earlier_clear(Earlier *earlier)
{
    g_clear_pointer(&earlier->plan, plan_free);
    experiment_clear(&earlier->experiment);
    campaign_record_free(earlier->record);
    g_clear_pointer(&earlier->lock, results_lock_release);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Earlier, earlier_clear)

static bool open_earlier(Earlier *earlier, char *folder, GStrv other_hosts, GError **error)
{
    earlier->folder = folder;
    earlier->lock = check_has_database(folder, error) ? results_lock_take(folder, error) : NULL;
    earlier->record = earlier->lock ? store_read(folder, error) : NULL;
    if (!earlier->record ||
        !experiment_from_results(&earlier->experiment, earlier->record, folder, other_hosts, error))
        return false;
    earlier->plan = experiment_plan(&earlier->experiment, error);
    return earlier->plan != NULL;
}

static bool go_on(Earlier *earlier, const StageRecord *new_stage, const ProfileStage *new_profile,
                  const CampaignOptions *options, GError **error)
{
    earlier->plan->needs_perf =
        new_profile ||
        scheduler_count_unprofiled(earlier->plan, earlier->folder, earlier->record) > 0;
    results_lock_end_leftovers(earlier->lock);
    Campaign campaign = {.results = earlier->folder,
                         .earlier = earlier->record,
                         .results_lock = earlier->lock,
                         .new_stage = new_stage,
                         .new_profile = new_profile};
    const Job job = {&earlier->experiment, earlier->plan, options, &campaign};
    if (experiment_has_many_hosts(job.experiment))
        return run_on_many_hosts(&job, error);
    return experiment_recover(job.experiment, error) &&
           (is_finished(&job, earlier->record) ||
            experiment_run(job.experiment, job.plan, options, &campaign, error));
}

static void announce_resume(const Earlier *earlier)
{
    const CampaignRecord *record = earlier->record;
    const Plan *plan = earlier->plan;
    const StageRecord *stage = campaign_open_stage(record);
    if (stage && stage->last_round == 0) {
        const double spent = stage_seconds_spent(record, stage);
        say("%s: going on until a verdict, with %s of the budget of %s left", plan->matrix->name,
            format_duration(MAX(stage->budget_seconds - spent, 0)).text,
            format_duration(stage->budget_seconds).text);
        return;
    }
    const int rounds =
        range_length(campaign_rounds(record)) + range_length(campaign_profile_rounds(record));
    const int64_t trials = (int64_t)rounds * plan->variants->len;
    say("%s: %u of %s to go", plan->matrix->name,
        scheduler_count_unfinished(plan, earlier->folder, record) +
            scheduler_count_unprofiled(plan, earlier->folder, record),
        format_count(trials, "trial").text);
}

bool fleet_resume(char *folder, GStrv other_hosts, const CampaignOptions *options, GError **error)
{
    g_auto(Earlier) earlier = {0};
    if (!open_earlier(&earlier, folder, other_hosts, error))
        return false;
    announce_resume(&earlier);
    return go_on(&earlier, NULL, NULL, options, error);
}

static bool check_can_extend(const Earlier *earlier, GError **error)
{
    const char *folder = earlier->folder;
    if (earlier->record->shard.count > 0)
        return fail(error, ERROR_INPUT,
                    "%s is one shard, and the rounds after its own belong to others" HINT
                    "join the shards with `labrun merge`, and extend the merged results",
                    folder);
    if (!scheduler_is_finished(earlier->plan, folder, earlier->record))
        return fail(error, ERROR_INPUT,
                    "the campaign in %s is not finished" HINT "finish it first: labrun resume %s",
                    folder, folder);
    return true;
}

/* Rounds until a verdict are pointless where the report has all the verdicts that it can have. */
static bool is_worth_extending(const Earlier *earlier)
{
    g_auto(Look) look = campaign_look(earlier->record);
    if (look.is_settled)
        say("%s: %s, so no round is added; `--rounds N` adds N rounds all the same",
            earlier->plan->matrix->name,
            look.has_verdict ? "the verdict is in already" : "more rounds would give no verdict");
    return !look.is_settled;
}

static void announce_extension(const Earlier *earlier, const StageRecord *stage)
{
    const int count = stage->last_round - stage->first_round + 1;
    g_autofree char *limit =
        g_strconcat(", with a budget of ", format_duration(stage->budget_seconds).text, NULL);
    say("%s: after %s, adding %s%s", earlier->plan->matrix->name,
        format_count(earlier->record->rounds, "round").text,
        stage->last_round ? format_count(count, "round").text : "rounds until a verdict",
        stage->budget_seconds > 0 ? limit : "");
}

bool fleet_extend(char *folder, Extension extension, GStrv other_hosts,
                  const CampaignOptions *options, GError **error)
{
    g_auto(Earlier) earlier = {0};
    if (!open_earlier(&earlier, folder, other_hosts, error) || !check_can_extend(&earlier, error))
        return false;
    const int rounds = earlier.record->rounds;
    StageRecord stage = {.first_round = rounds + 1, .budget_seconds = extension.budget_seconds};
    if (extension.rounds > 0)
        stage.last_round = rounds + extension.rounds;
    else if (stage.budget_seconds == 0)
        stage.budget_seconds = earlier.plan->matrix->budget_seconds;
    const bool adds_stage =
        extension.adds_judged_rounds && (extension.rounds > 0 || is_worth_extending(&earlier));
    if (adds_stage)
        announce_extension(&earlier, &stage);

    const ProfileStage profile = {extension.profile_rounds, .is_extension = true};
    if (profile.rounds > 0)
        say("%s: adding %s", earlier.plan->matrix->name,
            format_count(profile.rounds, "profiled round").text);
    else if (!adds_stage)
        return true;
    return go_on(&earlier, adds_stage ? &stage : NULL, profile.rounds > 0 ? &profile : NULL,
                 options, error);
}
