#include "campaign/attempts.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "results/campaign_progress.h"
#include "results/results_record.h"
#include "trial/fault.h"

#define MOST_TRIALS_WITHOUT_BOOT 2

typedef struct {
    TrialContext *context;
    Store *store;
    int retries;
    /* By the names of variants, from this machine's trials: */
    GHashTable
        *worked; /* those with a good trial, so that none of their failures is sure to repeat */
    GHashTable *stopped; /* -> the round of a failure that is */
} Loop;

static void note_trial(const Loop *loop, const TrialRecord *trial)
{
    if (trial->status == TRIAL_OK)
        g_hash_table_add(loop->worked, g_strdup(trial->variant));
    if (trial->will_repeat)
        g_hash_table_insert(loop->stopped, g_strdup(trial->variant), GINT_TO_POINTER(trial->round));
}

static bool note_stored_trials(const Loop *loop, GError **error)
{
    g_autoptr(CampaignRecord) so_far = store_read(loop->context->results, error);
    if (!so_far)
        return false;
    FOR_EACH (const TrialRecord, trial, so_far->trials)
        if (streq(trial->machine, loop->context->target->machine))
            note_trial(loop, trial);
    return true;
}

static void announce(const TrialRecord *trial, unsigned number, unsigned count)
{
    g_autofree char *label = g_strdup_printf("trial %u of %u, %s", number, count, trial->variant);
    if (trial->status == TRIAL_FAILED) {
        say("%s: failed: %s", label, trial->reason);
        if (trial->will_repeat)
            say("every trial of %s would fail alike, so no more of them run", trial->variant);
    } else if (trial->status == TRIAL_OK) {
        const BootRecord *boot = trial->boots->pdata[0];
        const StartRecord *start = boot->starts->pdata[0];
        say("%s: ok, %s on %s pages, %s", label, start->shm_type,
            format_size(start->page_size_kb * KIB).text, format_duration(trial->seconds).text);
    }
}

/* So that after a power cut no record points to an empty log. */
static void sync_logs(const TrialContext *context, const TrialRecord *trial)
{
    g_autofree char *folder = path_join(context->results, trial->folder);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        file_sync(path, NULL);
    }
    file_sync(folder, NULL);
}

static bool keep(const Loop *loop, PendingTrial *next, TrialRecord *trial, GError **error)
{
    trial->round_attempt = next->round_attempt;
    trial->will_repeat = trial->will_repeat && !g_hash_table_contains(loop->worked, trial->variant);
    note_trial(loop, trial);
    sync_logs(loop->context, trial);
    if (!store_add_trial(loop->store, trial, error))
        return false;
    announce(trial, next->index + 1, loop->context->plan->schedule->len);
    next->attempt++;
    next->failures += trial->status == TRIAL_FAILED;
    return true;
}

static const ScheduledTrial *scheduled_trial_of(const Loop *loop, const PendingTrial *next)
{
    return &g_array_index(loop->context->plan->schedule, ScheduledTrial, next->index);
}

/* For an attempt of which nothing is known but how it ended. With no cause, it was interrupted. */
static bool keep_bare(const Loop *loop, PendingTrial *next, FailureCause cause, const char *reason,
                      GError **error)
{
    g_autoptr(TrialRecord) trial = results_begin_trial(
        loop->context->target, scheduled_trial_of(loop, next), next->index + 1, next->attempt);
    trial->status = cause == CAUSE_NONE ? TRIAL_INTERRUPTED : TRIAL_FAILED;
    trial->cause = cause;
    trial->reason = g_strdup(reason);
    trial->seconds = trial->pgbench_seconds = NAN;
    g_clear_pointer(&trial->started_at, g_free);
    if (trial->status == TRIAL_INTERRUPTED && loop->context->is_shared)
        g_clear_pointer(&trial->machine, g_free);
    return keep(loop, next, trial, error);
}

/* Another attempt may escape a crash, a hang or a failed boot, but not a check that says no. */
static bool is_retried(const Loop *loop, FailureCause cause, int failures)
{
    return cause != CAUSE_NONE && cause != CAUSE_OTHER && failures <= loop->retries;
}

/* A failure on record looks final to `resume`, unless the next attempt has its folder. */
static void reserve_retry(const Loop *loop, const PendingTrial *next)
{
    g_autofree char *name =
        results_trial_folder(scheduled_trial_of(loop, next), next->index + 1, next->attempt + 1);
    g_autofree char *folder = path_join(loop->context->results, name);
    if (folder_make(folder, NULL))
        file_sync(folder, NULL);
}

static bool attempt(Loop *loop, PendingTrial *next, FailureCause *cause, GError **error)
{
    if (!interrupt_check(error) || !fault_check_room(loop->context, error))
        return false;
    g_autoptr(GError) fatal = NULL;
    g_autoptr(TrialRecord) trial = trial_run(loop->context, next->index, next->attempt, &fatal);
    *cause = trial->cause;
    if (fatal) {
        keep(loop, next, trial, NULL);
        g_propagate_error(error, g_steal_pointer(&fatal));
        return false;
    }
    forecast_learn(loop->context->forecast, trial);
    if (is_retried(loop, *cause, next->failures + 1))
        reserve_retry(loop, next);
    return keep(loop, next, trial, error);
}

/* Failing is quick, so a machine that is at fault would take most rounds, and spoil them. */
static bool check_variant_is_at_fault(const Loop *loop, const Variant *variant, GError **error)
{
    const char *machine = loop->context->target->machine;
    g_autoptr(CampaignRecord) so_far =
        loop->context->is_shared ? store_read(loop->context->results, NULL) : NULL;
    const char *working_machine =
        so_far ? find_working_machine(so_far, variant->name, machine) : NULL;
    return !working_machine || fail(error, ERROR_NOT_READY,
                                    "%s works on %s, but has only failed on %s" HINT
                                    "mend this machine, or leave the rounds to another",
                                    variant->name, working_machine, machine);
}

static bool skip_trial(const Loop *loop, PendingTrial *next, FailureCause cause, const char *reason,
                       GError **error)
{
    return check_variant_is_at_fault(loop, scheduled_trial_of(loop, next)->variant, error) &&
           keep_bare(loop, next, cause, reason, error);
}

/* A retry comes at once, so that the round stays together in time. */
static bool run_scheduled_trial(Loop *loop, PendingTrial *next, GError **error)
{
    if (next->was_under_way && !keep_bare(loop, next, CAUSE_NONE,
                                          "labrun ended before it could store this attempt", error))
        return false;
    Variant *variant = (Variant *)scheduled_trial_of(loop, next)->variant;
    const int boot_failures =
        GPOINTER_TO_INT(g_hash_table_lookup(loop->context->boot_failures, variant));
    if (boot_failures >= MOST_TRIALS_WITHOUT_BOOT)
        return skip_trial(loop, next, CAUSE_NO_BOOT,
                          "given up, after it failed to boot in " G_STRINGIFY(
                              MOST_TRIALS_WITHOUT_BOOT) " trials in a row",
                          error);
    const int stopped_in = GPOINTER_TO_INT(g_hash_table_lookup(loop->stopped, variant->name));
    if (stopped_in > 0) {
        g_autofree char *reason = g_strdup_printf(
            "not run, since its trial of round %d failed in a way that would repeat", stopped_in);
        return skip_trial(loop, next, CAUSE_OTHER, reason, error);
    }

    FailureCause cause;
    bool ever_booted = false;
    int earlier_failures;
    for (;;) {
        earlier_failures = next->failures;
        if (!attempt(loop, next, &cause, error))
            return false;
        ever_booted = ever_booted || cause != CAUSE_NO_BOOT;
        if (!is_retried(loop, cause, next->failures))
            break;
        say("trying again: retry %d of %d", next->failures, loop->retries);
    }
    g_hash_table_insert(loop->context->boot_failures, variant,
                        GINT_TO_POINTER(ever_booted ? 0 : boot_failures + 1));
    if (next->failures == earlier_failures || check_variant_is_at_fault(loop, variant, error))
        return true;
    keep_bare(loop, next, CAUSE_NONE, "left to another machine", NULL);
    return false;
}

static double seconds_after(const Loop *loop, const GArray *pending, const PendingTrial *next)
{
    double seconds = loop->context->beyond_seconds;
    FOR_EACH_VALUE (const PendingTrial, later, pending) {
        const char *variant = scheduled_trial_of(loop, later)->variant->name;
        if (later > next && !g_hash_table_contains(loop->stopped, variant))
            seconds += forecast_seconds(loop->context->forecast, variant, NULL);
    }
    return seconds;
}

bool attempts_run(TrialContext *context, Store *store, GArray *pending, int retries, GError **error)
{
    g_autoptr(GHashTable) worked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) stopped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loop loop = {context, store, retries, worked, stopped};
    if (!note_stored_trials(&loop, error))
        return false;
    FOR_EACH_VALUE (PendingTrial, next, pending) {
        context->later_seconds = seconds_after(&loop, pending, next);
        if (!run_scheduled_trial(&loop, next, error))
            return false;
    }
    return true;
}
