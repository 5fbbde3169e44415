#include "campaign/trial_loop.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "results/results_record.h"
#include "trial/fault.h"

#define MOST_TRIALS_WITHOUT_BOOT 2

typedef struct {
    TrialContext context;
    Store *store;
    int retries;
    bool is_shared; /* other machines may add to the same results */

    /* The keys of these tables are variants' names, and they describe only this machine. */
    GHashTable *has_worked;    /* the set of variants that have had a good trial */
    GHashTable *given_up_in;   /* the round of a failure that is sure to repeat */
    GHashTable *boot_failures; /* the number of the latest trials that never booted */
} Loop;

static GHashTable *table_by_name(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void remember_outcome(const Loop *loop, const TrialRecord *trial)
{
    if (trial->status == TRIAL_OK)
        g_hash_table_add(loop->has_worked, g_strdup(trial->variant));
    if (trial->will_repeat)
        g_hash_table_insert(loop->given_up_in, g_strdup(trial->variant),
                            GINT_TO_POINTER(trial->round));
}

static bool recall_stored_trials(Loop *loop, GError **error)
{
    g_autoptr(CampaignRecord) so_far = store_read(loop->context.results, error);
    if (!so_far)
        return false;
    loop->is_shared = so_far->machines->len > 0;
    FOR_EACH (const TrialRecord, trial, so_far->trials) {
        forecast_learn(loop->context.forecast, trial);
        FOR_EACH (const BootRecord, boot, trial->boots)
            strings_add_all(loop->context.boot_ids, boot->boot_id, NULL);
        if (streq(trial->machine, loop->context.target->machine))
            remember_outcome(loop, trial);
    }
    return true;
}

static void announce(const TrialRecord *trial, unsigned number, unsigned count)
{
    g_autofree char *label = g_strdup_printf("trial %u of %u, %s", number, count, trial->variant);
    if (trial->status == TRIAL_FAILED) {
        say("%s: failed: %s", label, trial->reason);
        if (trial->will_repeat)
            say("every trial of %s would fail in the same way, so labrun skips the remaining ones",
                trial->variant);
    } else if (trial->status == TRIAL_OK) {
        const BootRecord *boot = trial->boots->pdata[0];
        const StartRecord *start = boot->starts->pdata[0];
        say("%s: ok, %s on %s pages, %s", label, start->shm_type,
            format_size(start->page_size_kb * KIB).text, format_duration(trial->seconds).text);
    }
}

/* The logs reach the disk first, so that after a power cut no record points to an empty log. */
static void sync_logs(const Loop *loop, const TrialRecord *trial)
{
    g_autofree char *folder = path_join(loop->context.results, trial->folder);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        file_sync(path, NULL);
    }
    file_sync(folder, NULL);
}

static bool store_attempt(const Loop *loop, PendingTrial *next, TrialRecord *trial, GError **error)
{
    trial->round_attempt = next->round_attempt;
    /* Once a variant has worked, none of its failures is sure to repeat. */
    if (g_hash_table_contains(loop->has_worked, trial->variant))
        trial->will_repeat = false;
    remember_outcome(loop, trial);
    sync_logs(loop, trial);
    if (!store_add_trial(loop->store, trial, error))
        return false;
    announce(trial, next->number, loop->context.trial_count);
    next->attempt++;
    next->failures += trial->status == TRIAL_FAILED;
    return true;
}

/* Stores an attempt that this process did not run. CAUSE_NONE stores it as interrupted. */
static bool store_empty_attempt(const Loop *loop, PendingTrial *next, FailureCause cause,
                                const char *reason, GError **error)
{
    g_autoptr(TrialRecord) trial =
        results_begin_trial(loop->context.target, &next->scheduled, next->number, next->attempt);
    trial->status = cause == CAUSE_NONE ? TRIAL_INTERRUPTED : TRIAL_FAILED;
    trial->cause = cause;
    trial->reason = g_strdup(reason);
    trial->seconds = trial->pgbench_seconds = NAN;
    g_clear_pointer(&trial->started_at, g_free);
    /* In shared results, the interrupted attempt may have been another machine's. */
    if (trial->status == TRIAL_INTERRUPTED && loop->is_shared)
        g_clear_pointer(&trial->machine, g_free);
    return store_attempt(loop, next, trial, error);
}

/* Another attempt may escape a crash, a hang or a failed boot, but not a failed check. */
static bool is_retried(const Loop *loop, FailureCause cause, int failures)
{
    return cause != CAUSE_NONE && cause != CAUSE_OTHER && failures <= loop->retries;
}

/* `resume` takes a stored failure for final, unless the next attempt already has its folder. */
static void reserve_retry(const Loop *loop, const PendingTrial *next)
{
    g_autofree char *name = results_trial_folder(&next->scheduled, next->number, next->attempt + 1);
    g_autofree char *folder = path_join(loop->context.results, name);
    if (folder_make(folder, NULL))
        file_sync(folder, NULL);
}

static bool run_attempt(Loop *loop, PendingTrial *next, FailureCause *cause, GError **error)
{
    if (!interrupt_check(error) || !fault_check_room(&loop->context, error))
        return false;
    g_autoptr(GError) fatal = NULL;
    g_autoptr(TrialRecord) trial =
        trial_run(&loop->context, &next->scheduled, next->number, next->attempt, &fatal);
    *cause = trial->cause;
    if (fatal) {
        store_attempt(loop, next, trial, NULL);
        g_propagate_error(error, g_steal_pointer(&fatal));
        return false;
    }
    forecast_learn(loop->context.forecast, trial);
    if (is_retried(loop, *cause, next->failures + 1))
        reserve_retry(loop, next);
    return store_attempt(loop, next, trial, error);
}

/*
 * Fails if the variant has worked on another machine, and never on this one. Trials fail quickly,
 * so a faulty machine that stayed would take most of the rounds, and spoil them.
 */
static bool check_machine_is_not_at_fault(const Loop *loop, const char *variant, GError **error)
{
    if (!loop->is_shared || g_hash_table_contains(loop->has_worked, variant))
        return true;
    g_autoptr(CampaignRecord) so_far = store_read(loop->context.results, NULL);
    const char *working_machine = NULL;
    if (so_far)
        FOR_EACH (const TrialRecord, trial, so_far->trials)
            if (trial->status == TRIAL_OK && streq(trial->variant, variant))
                working_machine = trial->machine;
    return !working_machine || fail(error, ERROR_NOT_READY,
                                    "the variant %s works on %s, but has only failed on %s" HINT
                                    "repair this machine, or leave its rounds to another machine",
                                    variant, working_machine, loop->context.target->machine);
}

static bool skip_trial(const Loop *loop, PendingTrial *next, FailureCause cause, const char *reason,
                       GError **error)
{
    return check_machine_is_not_at_fault(loop, next->scheduled.variant->name, error) &&
           store_empty_attempt(loop, next, cause, reason, error);
}

static int look_up_number(GHashTable *table, const char *variant)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, variant));
}

/* A retry comes at once, so that the trials of a round stay close together in time. */
static bool run_with_retries(Loop *loop, PendingTrial *next, GError **error)
{
    const char *variant = next->scheduled.variant->name;
    FailureCause cause;
    bool ever_booted = false;
    for (;;) {
        if (!run_attempt(loop, next, &cause, error))
            return false;
        ever_booted = ever_booted || cause != CAUSE_NO_BOOT;
        if (!is_retried(loop, cause, next->failures))
            break;
        say("trying again: retry %d of %d", next->failures, loop->retries);
    }
    const int boot_failures = ever_booted ? 0 : look_up_number(loop->boot_failures, variant) + 1;
    g_hash_table_insert(loop->boot_failures, g_strdup(variant), GINT_TO_POINTER(boot_failures));

    if (cause == CAUSE_NONE || check_machine_is_not_at_fault(loop, variant, error))
        return true;
    /* An interrupted attempt keeps the round unfinished, so that another machine takes it. */
    store_empty_attempt(loop, next, CAUSE_NONE, "left to another machine", NULL);
    return false;
}

static bool run_or_skip_trial(Loop *loop, PendingTrial *next, GError **error)
{
    if (next->was_under_way &&
        !store_empty_attempt(loop, next, CAUSE_NONE,
                             "labrun ended before it could store this attempt", error))
        return false;

    const char *variant = next->scheduled.variant->name;
    if (look_up_number(loop->boot_failures, variant) >= MOST_TRIALS_WITHOUT_BOOT) {
        g_autofree char *reason = g_strdup_printf(
            "given up, after it failed to boot in %d trials in a row", MOST_TRIALS_WITHOUT_BOOT);
        return skip_trial(loop, next, CAUSE_NO_BOOT, reason, error);
    }
    const int given_up_in = look_up_number(loop->given_up_in, variant);
    if (given_up_in > 0) {
        g_autofree char *reason = g_strdup_printf(
            "not run, since its trial of round %d failed in a way that would repeat", given_up_in);
        return skip_trial(loop, next, CAUSE_OTHER, reason, error);
    }
    return run_with_retries(loop, next, error);
}

static double seconds_after(const Loop *loop, const GArray *round, unsigned place)
{
    double seconds = 0;
    for (unsigned i = place + 1; i < round->len; i++) {
        const char *name = g_array_index(round, PendingTrial, i).scheduled.variant->name;
        if (!g_hash_table_contains(loop->given_up_in, name))
            seconds += forecast_seconds(loop->context.forecast, name, NULL);
    }
    return seconds;
}

static bool run_round(Loop *loop, const Scheduler *scheduler, GArray *round, GError **error)
{
    TrialContext *context = &loop->context;
    context->trial_count = scheduler_trial_count(scheduler);
    for (unsigned i = 0; i < round->len; i++) {
        context->later_seconds =
            seconds_after(loop, round, i) +
            scheduler_later_seconds(scheduler, context->forecast, loop->given_up_in);
        if (!run_or_skip_trial(loop, &g_array_index(round, PendingTrial, i), error))
            return false;
    }
    return true;
}

static bool run_until_finished(Loop *loop, Scheduler *scheduler, GError **error)
{
    for (;;) {
        g_autoptr(GArray) round = NULL;
        if (!scheduler_next_round(scheduler, false, &round, error))
            return false;
        if (!round)
            return true;
        if (!run_round(loop, scheduler, round, error))
            return false;
    }
}

bool trial_loop_run(const Campaign *campaign, const Plan *plan, Target *target, Store *store,
                    GError **error)
{
    g_autoptr(GPtrArray) boot_ids = list_new(g_free);
    g_autoptr(Forecast) forecast = forecast_new(campaign->estimated_trial_seconds);
    g_autoptr(GHashTable) has_worked = table_by_name();
    g_autoptr(GHashTable) given_up_in = table_by_name();
    g_autoptr(GHashTable) boot_failures = table_by_name();
    Loop loop = {
        .context = {.plan = plan,
                    .target = target,
                    .results = campaign->results,
                    .scratch = campaign->workspace->scratch,
                    .controller_lock = campaign->controller_lock,
                    .boot_ids = boot_ids,
                    .forecast = forecast,
                    .run_steps = campaign->run_steps},
        .store = store,
        .retries = campaign->retries,
        .has_worked = has_worked,
        .given_up_in = given_up_in,
        .boot_failures = boot_failures,
    };
    g_autoptr(Scheduler) scheduler =
        scheduler_new(plan, campaign->results, store, target->machine, campaign->group);
    return recall_stored_trials(&loop, error) && run_until_finished(&loop, scheduler, error);
}
