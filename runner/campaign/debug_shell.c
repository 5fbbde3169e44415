/* `labrun shell`: one variant, with the user's shell in place of the workload. */
#include "campaign/campaign.h"

#include "base/message.h"
#include "base/text.h"
#include "campaign/prepare.h"
#include "postgres/server.h"
#include "trial/fault.h"

/* The shell uses only the first data set, so preparation need not load the others. */
static void keep_first_data_set(const Plan *plan)
{
    const Variant *variant = plan->variants->pdata[0];
    Workload *workload = variant->workloads->pdata[0];
    g_ptr_array_set_size(variant->workloads, 1);
    g_ptr_array_set_size(plan->matrix->workloads, 0);
    g_ptr_array_add(plan->matrix->workloads, workload);
    g_array_set_size(workload->scales, 1);
    g_array_set_size(workload->sizes, MIN(workload->sizes->len, 1));
}

/* The user has come to investigate failures, so they are mere warnings if the target booted. */
static bool run_stage(TrialStage *stage, Trial *trial, const Step *step, bool *proven,
                      GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (stage(trial, step, &failure))
        return true;
    fault_explain(trial, &failure);
    if (!trial->shell || !error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    say_warning("a trial would fail here: %s", failure->message);
    *proven = false;
    return true;
}

static bool open_shell(const Trial *trial, GError **error)
{
    g_autofree char *logs = log_path(trial, trial->record->folder);
    progress_clear();
    say("%s is up, %s.\n"
        "Its logs are in %s until you leave with `exit`, which discards the logs and the data.",
        trial->variant->name, trial->server ? "and psql reaches its server" : "with no server",
        logs);
    g_autoptr(GPtrArray) argv = environment_argv(&trial->system.paths);
    strings_add_all(argv, "sh", "-c", "exec \"${SHELL:-sh}\"", NULL);
    return shell_interact(trial->shell, argv_of(argv), error);
}

bool debug_shell_run(Plan *plan, Target *target, const char *scratch, bool *proven, GError **error)
{
    keep_first_data_set(plan);
    if (!campaign_prepare(plan, target, scratch, error))
        return false;

    g_autoptr(GPtrArray) boot_ids = list_new(g_free);
    TrialContext context = {.plan = plan,
                            .target = target,
                            .results = scratch,
                            .scratch = scratch,
                            .boot_ids = boot_ids};
    const ScheduledTrial scheduled = {.round = 1, .variant = plan->variants->pdata[0]};
    Trial trial = trial_begin(&context, &scheduled, 0, 1, FIRST_INSTANCE);

    g_autoptr(GArray) steps = steps_of(plan, scheduled.variant);
    const Step *first = &g_array_index(steps, Step, 0);
    *proven = true;
    const bool opened = run_stage(trial_boot, &trial, first, proven, error) &&
                        run_stage(trial_start_server, &trial, first, proven, error) &&
                        open_shell(&trial, error);
    trial_end(&trial);
    trial_record_free(trial.record);
    return opened;
}
