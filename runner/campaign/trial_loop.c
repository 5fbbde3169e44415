#include "campaign/trial_loop.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "results/results_record.h"
#include "trial/fault.h"
#include "trial/trial_group.h"

#define MOST_TRIALS_WITHOUT_BOOT 2

typedef struct {
    TrialContext context;
    Store *store;
    Scheduler *scheduler;
    int retries;
    int slice_ms;   /* the plan's, or 0 once slices have shown a distortion */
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

static void remember_outcome(Loop *loop, const TrialRecord *trial)
{
    /* A machine's rounds are all sliced or all not, also if it has more memory when it resumes. */
    if (trial->cause == CAUSE_SLICES_DISTORT || (trial->status == TRIAL_OK && !trial->slice_ms))
        loop->slice_ms = 0;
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

static void announce(const Loop *loop, const TrialRecord *trial, unsigned number)
{
    g_autofree char *place = trial_label(&loop->context, number);
    g_autofree char *label = g_strdup_printf("%s, %s", place, trial->variant);
    if (trial->status == TRIAL_FAILED) {
        say("%s: failed: %s", label, trial->reason);
        if (trial->will_repeat)
            say("every trial of %s would fail in the same way, so labrun skips the remaining ones",
                trial->variant);
    } else if (trial->status == TRIAL_OK) {
        const BootRecord *boot = trial->boots->pdata[0];
        const StartRecord *start = boot->starts->pdata[0];
        say("%s: ok, %s on %s pages, %s", label, start->shm_type,
            start->thp_pct > 0 ? "transparent huge" : format_size(start->page_size_kb * KIB).text,
            format_duration(trial->seconds).text);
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

/* Stores an attempt at each of these PendingTrials, from the TrialRecords in the same order. */
static bool store_attempts(Loop *loop, const GPtrArray *pending, const GPtrArray *trials,
                           GError **error)
{
    for (unsigned i = 0; i < trials->len; i++) {
        TrialRecord *trial = trials->pdata[i];
        trial->round_attempt = ((const PendingTrial *)pending->pdata[i])->round_attempt;
        /* Once a variant has worked, none of its failures is sure to repeat. */
        if (g_hash_table_contains(loop->has_worked, trial->variant))
            trial->will_repeat = false;
        remember_outcome(loop, trial);
        sync_logs(loop, trial);
    }
    if (!store_add_trials(loop->store, trials, error))
        return false;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRecord *trial = trials->pdata[i];
        PendingTrial *next = pending->pdata[i];
        announce(loop, trial, next->number);
        next->attempt++;
        next->failures += trial->status == TRIAL_FAILED;
    }
    return true;
}

static GPtrArray *list_of_one(void *element)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, element);
    return list;
}

/* Stores an attempt that this process did not run. CAUSE_NONE stores it as interrupted. */
static bool store_empty_attempt(Loop *loop, PendingTrial *next, FailureCause cause,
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
    g_autoptr(GPtrArray) pending = list_of_one(next);
    g_autoptr(GPtrArray) trials = list_of_one(trial);
    return store_attempts(loop, pending, trials, error);
}

/* Another attempt may escape a crash, a hang or a failed boot, but not a failed check. */
static bool is_retried(const Loop *loop, FailureCause cause, int failures)
{
    return cause != CAUSE_NONE && cause != CAUSE_OTHER && cause != CAUSE_SLICES_DISTORT &&
           failures <= loop->retries;
}

/* `resume` takes a stored failure for final, unless the next attempt already has its folder. */
static void reserve_retry(const Loop *loop, const PendingTrial *next)
{
    g_autofree char *name = results_trial_folder(&next->scheduled, next->number, next->attempt + 1);
    g_autofree char *folder = path_join(loop->context.results, name);
    if (folder_make(folder, NULL))
        file_sync(folder, NULL);
}

/*
 * Runs one attempt at the PendingTrials together, and stores it. Returns its TrialRecords, and sets
 * `runs_again` if a failure is to be retried or slices must be given up.
 */
static GPtrArray *run_attempt(Loop *loop, const GPtrArray *pending, bool *runs_again,
                              GError **error)
{
    if (!interrupt_check(error) || !fault_check_room(&loop->context, error))
        return NULL;
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(TrialRequest));
    FOR_EACH (const PendingTrial, next, pending)
        g_array_append_vals(requests,
                            &(TrialRequest){&next->scheduled, next->number, next->attempt}, 1);
    g_autoptr(GError) fatal = NULL;
    g_autoptr(GPtrArray) trials = trial_group_run(&loop->context, requests, loop->slice_ms, &fatal);
    if (fatal) {
        store_attempts(loop, pending, trials, NULL);
        g_propagate_error(error, g_steal_pointer(&fatal));
        return NULL;
    }

    *runs_again = false;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRecord *trial = trials->pdata[i];
        const PendingTrial *next = pending->pdata[i];
        forecast_learn(loop->context.forecast, trial);
        *runs_again |= trial->cause == CAUSE_SLICES_DISTORT ||
                       is_retried(loop, trial->cause, next->failures + 1);
    }
    if (*runs_again)
        FOR_EACH (const PendingTrial, next, pending)
            reserve_retry(loop, next);
    return store_attempts(loop, pending, trials, error) ? g_steal_pointer(&trials) : NULL;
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

static bool skip_trial(Loop *loop, PendingTrial *next, FailureCause cause, const char *reason,
                       GError **error)
{
    return check_machine_is_not_at_fault(loop, next->scheduled.variant->name, error) &&
           store_empty_attempt(loop, next, cause, reason, error);
}

static int look_up_number(GHashTable *table, const char *variant)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, variant));
}

static void count_boot_failures(const Loop *loop, const GPtrArray *trials, const bool *ever_booted)
{
    for (unsigned i = 0; i < trials->len; i++) {
        const char *variant = ((const TrialRecord *)trials->pdata[i])->variant;
        const int count = ever_booted[i] ? 0 : look_up_number(loop->boot_failures, variant) + 1;
        g_hash_table_insert(loop->boot_failures, g_strdup(variant), GINT_TO_POINTER(count));
    }
}

static bool check_failures_are_the_variants(Loop *loop, const GPtrArray *pending,
                                            const GPtrArray *trials, GError **error)
{
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRecord *trial = trials->pdata[i];
        if (trial->status == TRIAL_OK || check_machine_is_not_at_fault(loop, trial->variant, error))
            continue;
        /* An interrupted attempt keeps the round unfinished, so that another machine takes it. */
        store_empty_attempt(loop, pending->pdata[i], CAUSE_NONE, "left to another machine", NULL);
        return false;
    }
    return true;
}

static void say_why_again(const Loop *loop, const GPtrArray *pending, const GPtrArray *trials)
{
    int failures = 0;
    FOR_EACH (const PendingTrial, next, pending)
        failures = MAX(failures, next->failures);
    FOR_EACH (const TrialRecord, trial, trials) {
        if (trial->cause == CAUSE_SLICES_DISTORT) {
            say("%s The round starts again.", trial->reason);
            return;
        }
    }
    say("trying %sagain: retry %d of %d", pending->len > 1 ? "the whole round " : "", failures,
        loop->retries);
}

/*
 * A retry comes at once, so that the trials of a round stay close together in time. A sliced trial
 * can be compared only with those that ran beside it, so its whole round starts afresh. If slices
 * are given up, this returns before the new attempt at the round.
 */
static bool run_with_retries(Loop *loop, const GPtrArray *pending, GError **error)
{
    const int slice_ms = loop->slice_ms;
    bool ever_booted[MOST_INSTANCES] = {0};
    while (loop->slice_ms == slice_ms) {
        bool runs_again;
        g_autoptr(GPtrArray) trials = run_attempt(loop, pending, &runs_again, error);
        if (!trials)
            return false;
        for (unsigned i = 0; i < trials->len; i++)
            ever_booted[i] |= ((const TrialRecord *)trials->pdata[i])->cause != CAUSE_NO_BOOT;
        if (!runs_again) {
            count_boot_failures(loop, trials, ever_booted);
            return check_failures_are_the_variants(loop, pending, trials, error);
        }
        say_why_again(loop, pending, trials);
        FOR_EACH (PendingTrial, next, pending)
            next->round_attempt += slice_ms > 0;
    }
    return true;
}

/* Returns the reason why the variant no longer runs and sets its cause, or returns NULL. */
static char *find_skipping_reason(const Loop *loop, const PendingTrial *next, FailureCause *cause)
{
    const char *variant = next->scheduled.variant->name;
    const int given_up_in = look_up_number(loop->given_up_in, variant);
    const bool never_boots =
        look_up_number(loop->boot_failures, variant) >= MOST_TRIALS_WITHOUT_BOOT;
    *cause = never_boots ? CAUSE_NO_BOOT : CAUSE_OTHER;
    if (never_boots)
        return g_strdup_printf("given up, after it failed to boot in %d trials in a row",
                               MOST_TRIALS_WITHOUT_BOOT);
    if (given_up_in > 0)
        return g_strdup_printf(
            "not run, since its trial of round %d failed in a way that would repeat", given_up_in);
    return NULL;
}

static bool store_killed_attempt(Loop *loop, PendingTrial *next, GError **error)
{
    const bool was_under_way = next->was_under_way;
    next->was_under_way = false;
    return !was_under_way ||
           store_empty_attempt(loop, next, CAUSE_NONE,
                               "labrun ended before it could store this attempt", error);
}

static bool run_or_skip_trial(Loop *loop, PendingTrial *next, GError **error)
{
    if (!store_killed_attempt(loop, next, error))
        return false;
    FailureCause cause;
    g_autofree char *reason = find_skipping_reason(loop, next, &cause);
    g_autoptr(GPtrArray) alone = list_of_one(next);
    return reason ? skip_trial(loop, next, cause, reason, error)
                  : run_with_retries(loop, alone, error);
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

static bool run_one_by_one(Loop *loop, GArray *round, double later_seconds, GError **error)
{
    for (unsigned i = 0; i < round->len; i++) {
        loop->context.later_seconds = seconds_after(loop, round, i) + later_seconds;
        if (!run_or_skip_trial(loop, &g_array_index(round, PendingTrial, i), error))
            return false;
    }
    return true;
}

static bool run_sliced(Loop *loop, GArray *round, double later_seconds, GError **error)
{
    g_autoptr(GPtrArray) together = g_ptr_array_new();
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    FOR_EACH_VALUE (PendingTrial, next, round) {
        if (!store_killed_attempt(loop, next, error))
            return false;
        FailureCause cause;
        g_autofree char *reason = find_skipping_reason(loop, next, &cause);
        g_ptr_array_add(reason ? skipped : together, next);
    }
    loop->context.later_seconds = seconds_after(loop, round, 0) + later_seconds;
    if (together->len > 0 && !run_with_retries(loop, together, error))
        return false;

    /* The skipped trials belong to the round's last attempt. */
    FOR_EACH (PendingTrial, next, skipped)
        if (together->len > 0)
            next->round_attempt = ((const PendingTrial *)together->pdata[0])->round_attempt;
    if (!loop->slice_ms)
        return run_one_by_one(loop, round, later_seconds, error);
    FOR_EACH (PendingTrial, next, skipped)
        if (!run_or_skip_trial(loop, next, error))
            return false;
    return true;
}

static bool run_round(Loop *loop, GArray *round, GError **error)
{
    TrialContext *context = &loop->context;
    context->trial_count = scheduler_trial_count(loop->scheduler);
    const double later_seconds =
        scheduler_later_seconds(loop->scheduler, context->forecast, loop->given_up_in);
    return (loop->slice_ms ? run_sliced : run_one_by_one)(loop, round, later_seconds, error);
}

static char *describe_outlook(const TrialContext *context)
{
    return scheduler_describe(((const Loop *)context)->scheduler);
}

static bool run_until_finished(Loop *loop, GError **error)
{
    for (;;) {
        g_autoptr(GArray) round = NULL;
        if (!scheduler_next_round(loop->scheduler, loop->slice_ms > 0, &round, error))
            return false;
        if (!round)
            return true;
        if (!run_round(loop, round, error))
            return false;
    }
}

/* The observers sample one server at a time, so profiled rounds are never sliced. */
static bool run_profiled_rounds(Loop *loop, GError **error)
{
    loop->slice_ms = 0;
    loop->context.is_profiling = true;
    loop->context.so_far = store_follow(loop->store, error);
    scheduler_begin_profile(loop->scheduler);
    return loop->context.so_far && run_until_finished(loop, error);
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
                    .describe_outlook = describe_outlook,
                    .run_steps = campaign->run_steps},
        .store = store,
        .retries = campaign->retries,
        .slice_ms = plan->slice_ms,
        .has_worked = has_worked,
        .given_up_in = given_up_in,
        .boot_failures = boot_failures,
    };
    const char *slices_off = pairs_get(plan->conditions, CONDITION_SLICES_OFF);
    if (slices_off && (campaign->new_stage || !campaign->new_profile))
        say("%s", slices_off);
    g_autoptr(Scheduler) scheduler =
        scheduler_new(plan, campaign->results, store, target->machine, campaign->group);
    scheduler_supervise(scheduler, campaign->supervisor);
    loop.scheduler = scheduler;
    return recall_stored_trials(&loop, error) && run_until_finished(&loop, error) &&
           run_profiled_rounds(&loop, error);
}
