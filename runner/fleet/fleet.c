#include "fleet/fleet.h"

#include "base/cache.h"
#include "base/message.h"
#include "base/text.h"
#include "base/wait.h"
#include "base/workers.h"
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

static unsigned count_unfinished(const Plan *plan, const char *results)
{
    g_autoptr(CampaignRecord) so_far = store_read(results, NULL);
    return scheduler_count_unfinished(plan, results, so_far);
}

static bool run_on_host(unsigned index, const void *context, GError **error)
{
    const Job *job = job_for_host(index, context);
    if (job->campaign->earlier && !experiment_recover(job->experiment, error))
        return false;
    return count_unfinished(job->plan, job->campaign->results) == 0 ||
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
    if (interrupt_signal())
        error_set(error, ERROR_INTERRUPTED, "interrupted");
    else if (count_unfinished(job->plan, campaign->results) > 0)
        error_set(error, failed->kind, "every host has dropped out, for the reasons above");
    else if (failed->names)
        say_warning("every round is finished, but %s met the trouble above" HINT
                    "`labrun host restore NAME` restores a host, once it answers again",
                    failed->names);
    if (*error && store_exists(campaign->results))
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

static bool check_has_begun(const char *folder, GError **error)
{
    g_autofree char *database = path_join(folder, STORE_FILE);
    return file_exists(database) ||
           fail(error, ERROR_INPUT,
                "there is no %s" HINT "name a results folder. A campaign that ended before its "
                "first trial has none: give its command again",
                database);
}

bool fleet_resume(char *folder, GStrv other_hosts, const CampaignOptions *options, GError **error)
{
    g_autoptr(ResultsLock) results_lock =
        check_has_begun(folder, error) ? results_lock_take(folder, error) : NULL;
    g_autoptr(CampaignRecord) earlier = results_lock ? store_read(folder, error) : NULL;
    g_auto(Experiment) experiment = {0};
    if (!earlier || !experiment_from_results(&experiment, earlier, folder, other_hosts, error))
        return false;
    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan)
        return false;

    const unsigned unfinished = scheduler_count_unfinished(plan, folder, earlier);
    say("%s: %u of %s to go", plan->matrix->name, unfinished,
        format_count(plan_trial_count(plan), "trial").text);
    results_lock_end_leftovers(results_lock);
    Campaign campaign = {.results = folder, .earlier = earlier, .results_lock = results_lock};
    if (experiment_has_many_hosts(&experiment))
        return run_on_many_hosts(&(Job){&experiment, plan, options, &campaign}, error);
    return experiment_recover(&experiment, error) &&
           (unfinished == 0 || experiment_run(&experiment, plan, options, &campaign, error));
}
