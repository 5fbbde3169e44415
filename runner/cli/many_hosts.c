#include "cli/many_hosts.h"

#include "base/cache.h"
#include "base/message.h"
#include "base/text.h"
#include "base/wait.h"
#include "base/workers.h"
#include "store/store.h"

/* Each process has a copy of all this, and so may change it. */
typedef struct {
    const CampaignOptions *campaign_options;
    Experiment *experiment;
    Plan *plan;
    Campaign *campaign;
} Job;

typedef struct {
    char *names; /* NULL for none */
    ErrorKind kind;
} Dropouts;

static void dropouts_clear(Dropouts *dropouts)
{
    g_free(dropouts->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dropouts, dropouts_clear)

static Dropouts on_each_host(Work *work, const Job *job)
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
    return (Dropouts){failed->len > 0 ? strings_join(failed, ", ") : NULL, kind};
}

static const Job *take_host(unsigned index, const void *context)
{
    const Job *job = context;
    job->experiment->target.host = job->experiment->host = job->experiment->host_list->pdata[index];
    return job;
}

static bool check_one(unsigned index, const void *context, GError **error)
{
    const Job *job = take_host(index, context);
    return experiment_check_host(job->experiment, job->plan, error);
}

bool many_hosts_check(Experiment *experiment, Plan *plan, GError **error)
{
    const Job job = {.experiment = experiment, .plan = plan};
    g_auto(Dropouts) unfit = on_each_host(check_one, &job);
    if (interrupt_signal())
        return fail(error, ERROR_INTERRUPTED, "interrupted");
    return !unfit.names || fail(error, unfit.kind,
                                "%s cannot take part, and no host was changed" HINT
                                "mend what is said above, or leave it out",
                                unfit.names);
}

static unsigned count_unfinished(const Plan *plan, const char *results)
{
    g_autoptr(CampaignRecord) so_far = store_read(results, NULL);
    g_autoptr(CampaignProgress) campaign_progress = campaign_progress_new(plan, results, so_far);
    return campaign_progress_count_unfinished(campaign_progress, plan_rounds(plan));
}

static bool work_on_one(unsigned index, const void *context, GError **error)
{
    const Job *job = take_host(index, context);
    if (job->campaign->earlier && !experiment_restore_host(job->experiment, error))
        return false;
    return count_unfinished(job->plan, job->campaign->results) == 0 ||
           run_and_report(job->campaign_options, job->experiment, job->plan, job->campaign, error);
}

static ResultsLock *begin(const Job *job, const HostGroup *group, const Journal *journal,
                          GError **error)
{
    Campaign *campaign = job->campaign;
    const Matrix *matrix = job->plan->matrix;
    if (!folder_make(group->inputs, error) || !matrix_save(matrix, group->inputs, error) ||
        !many_hosts_check(job->experiment, job->plan, error))
        return NULL;
    say("%s: %s, %s, seed %s; on %s", matrix->name,
        format_count(job->plan->variants->len, "variant").text,
        format_rounds(job->plan->shard, matrix->rounds).text, format_integer(job->plan->seed).text,
        format_count(group->size, "host").text);
    if (!campaign->results)
        campaign->results = results_make_default_folder(matrix->name, error);
    return campaign->results ? results_lock_take_new(campaign->results, journal, error) : NULL;
}

static bool judge(const Job *job, const Dropouts *dropouts, GError **error)
{
    const Campaign *campaign = job->campaign;
    if (interrupt_signal())
        error_set(error, ERROR_INTERRUPTED, "interrupted");
    else if (count_unfinished(job->plan, campaign->results) > 0)
        error_set(error, dropouts->kind, "every host has dropped out, for the reasons above");
    else if (dropouts->names)
        say_warning("every round is finished, but %s met the trouble above" HINT
                    "`labrun host restore NAME` gives a host back, once it answers again",
                    dropouts->names);
    if (*error && store_exists(campaign->results))
        campaign_say_how_to_go_on(campaign, error);
    return !*error;
}

bool many_hosts_run(const CampaignOptions *campaign_options, Experiment *experiment, Plan *plan,
                    Campaign *campaign, GError **error)
{
    g_autofree char *node = cache_node_folder();
    if (node)
        return fail(error, ERROR_INPUT,
                    "several hosts write to one database, which LABRUN_NODE_DIR would copy" HINT
                    "unset it, and put the results on a local disk");
    /* A desktop's GIO would start threads, which a fork does not copy. */
    g_setenv("GIO_USE_VFS", "local", true);
    if (!campaign->earlier)
        clean_up_after_killed_runs();
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;

    g_autofree char *inputs = path_join(workspace->scratch, "as-started");
    const HostGroup group = {workspace->runtime, inputs, (int)experiment->host_list->len};
    const Job job = {campaign_options, experiment, plan, campaign};
    g_autoptr(ResultsLock) results_lock =
        campaign->earlier ? NULL : begin(&job, &group, workspace->journal, error);
    if (campaign->earlier ? !results_lock_sign(campaign->results_lock, workspace->journal, error)
                          : !results_lock)
        return false;
    say("results go to %s", campaign->results);

    campaign->group = &group;
    g_auto(Dropouts) dropouts = on_each_host(work_on_one, &job);
    campaign->group = NULL;
    return judge(&job, &dropouts, error);
}
