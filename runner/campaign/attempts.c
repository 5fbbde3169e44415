#include "campaign/attempts.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "campaign/fault.h"
#include "campaign/remaining.h"
#include "campaign/results.h"

#define MOST_TRIALS_WITHOUT_BOOT 2

typedef struct {
    Lab *lab;
    Store *store;
    int retries;
} Loop;

static void announce(const TrialRecord *trial, unsigned number, unsigned count)
{
    g_autofree char *label = g_strdup_printf("trial %u of %u, %s", number, count, trial->variant);
    if (trial->status == TRIAL_FAILED) {
        say("%s: failed: %s", label, trial->reason);
    } else if (trial->status == TRIAL_OK) {
        const BootRecord *boot = trial->boots->pdata[0];
        const StartRecord *start = boot->starts->pdata[0];
        say("%s: ok, %s on %s pages, %s", label, start->shm_type,
            format_size(start->page_size_kb * KIB).text, format_duration(trial->seconds).text);
    }
}

/* So that after a power cut no record points to an empty log. */
static void sync_logs(const Lab *lab, const TrialRecord *trial)
{
    g_autofree char *folder = path_join(lab->results, trial->folder);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        file_sync(path, NULL);
    }
    file_sync(folder, NULL);
}

static bool keep(const Loop *loop, Remaining *next, TrialRecord *trial, GError **error)
{
    trial->round_attempt = next->round_attempt;
    sync_logs(loop->lab, trial);
    if (!store_add_trial(loop->store, trial, error))
        return false;
    announce(trial, next->index + 1, loop->lab->plan->schedule->len);
    next->attempt++;
    next->failures += trial->status == TRIAL_FAILED;
    return true;
}

static const Turn *turn_of(const Loop *loop, const Remaining *next)
{
    return &g_array_index(loop->lab->plan->schedule, Turn, next->index);
}

/* For an attempt of which nothing is known but how it ended. */
static bool keep_bare(const Loop *loop, Remaining *next, TrialStatus status, const char *reason,
                      GError **error)
{
    g_autoptr(TrialRecord) trial =
        results_begin_trial(loop->lab->target, turn_of(loop, next), next->index + 1, next->attempt);
    trial->status = status;
    trial->reason = g_strdup(reason);
    trial->seconds = trial->pgbench_seconds = NAN;
    g_clear_pointer(&trial->started_at, g_free);
    if (status == TRIAL_INTERRUPTED && loop->lab->is_shared)
        g_clear_pointer(&trial->machine, g_free);
    return keep(loop, next, trial, error);
}

static bool is_retried(const Loop *loop, const TrialOutcome *outcome, int failures)
{
    return outcome->was_mishap && failures <= loop->retries;
}

/* A failure on record looks final to `resume`, unless the next attempt has its folder. */
static void reserve_retry(const Loop *loop, const Remaining *next)
{
    g_autofree char *name =
        results_trial_folder(turn_of(loop, next), next->index + 1, next->attempt + 1);
    g_autofree char *folder = path_join(loop->lab->results, name);
    if (folder_make(folder, NULL))
        file_sync(folder, NULL);
}

static bool attempt(Loop *loop, Remaining *next, TrialOutcome *outcome, GError **error)
{
    if (!interrupt_check(error) || !fault_check_room(loop->lab, error))
        return false;
    g_autoptr(GError) fatal = NULL;
    *outcome = trial_run(loop->lab, next->index, next->attempt, &fatal);
    g_autoptr(TrialRecord) trial = g_steal_pointer(&outcome->record);
    if (fatal) {
        keep(loop, next, trial, NULL);
        g_propagate_error(error, g_steal_pointer(&fatal));
        return false;
    }
    forecast_learn(loop->lab->forecast, trial);
    if (is_retried(loop, outcome, next->failures + 1))
        reserve_retry(loop, next);
    return keep(loop, next, trial, error);
}

/* Failing is quick, so a machine that is at fault would take most rounds, and spoil them. */
static bool check_variant_is_at_fault(const Loop *loop, const Variant *variant, GError **error)
{
    const char *machine = loop->lab->target->machine;
    g_autoptr(CampaignRecord) so_far =
        loop->lab->is_shared ? store_read(loop->lab->results, NULL) : NULL;
    const char *abler = so_far ? find_abler_machine(so_far, variant->name, machine) : NULL;
    return !abler || fail(error, ERROR_NOT_READY,
                          "%s works on %s, but has only failed on %s" HINT
                          "mend this machine, or leave the rounds to another",
                          variant->name, abler, machine);
}

/* A retry comes at once, so that the round stays together in time. */
static bool run_turn(Loop *loop, Remaining *next, GError **error)
{
    if (next->was_under_way && !keep_bare(loop, next, TRIAL_INTERRUPTED,
                                          "labrun ended before it could store this attempt", error))
        return false;
    Variant *variant = (Variant *)turn_of(loop, next)->variant;
    const int bootless = GPOINTER_TO_INT(g_hash_table_lookup(loop->lab->bootless, variant));
    if (bootless >= MOST_TRIALS_WITHOUT_BOOT)
        return check_variant_is_at_fault(loop, variant, error) &&
               keep_bare(loop, next, TRIAL_FAILED,
                         "given up, after it failed to boot in " G_STRINGIFY(
                             MOST_TRIALS_WITHOUT_BOOT) " trials in a row",
                         error);

    TrialOutcome outcome;
    bool ever_booted = false;
    int earlier_failures;
    for (;;) {
        earlier_failures = next->failures;
        if (!attempt(loop, next, &outcome, error))
            return false;
        ever_booted = ever_booted || !outcome.failed_to_boot;
        if (!is_retried(loop, &outcome, next->failures))
            break;
        say("trying again: retry %d of %d", next->failures, loop->retries);
    }
    g_hash_table_insert(loop->lab->bootless, variant,
                        GINT_TO_POINTER(ever_booted ? 0 : bootless + 1));
    if (next->failures == earlier_failures || check_variant_is_at_fault(loop, variant, error))
        return true;
    keep_bare(loop, next, TRIAL_INTERRUPTED, "left to another machine", NULL);
    return false;
}

static double seconds_after(const Loop *loop, const GArray *remaining, const Remaining *next)
{
    double seconds = loop->lab->beyond_seconds;
    FOR_EACH_VALUE (const Remaining, later, remaining)
        if (later > next)
            seconds +=
                forecast_seconds(loop->lab->forecast, turn_of(loop, later)->variant->name, NULL);
    return seconds;
}

bool attempts_run(Lab *lab, Store *store, GArray *remaining, int retries, GError **error)
{
    Loop loop = {lab, store, retries};
    FOR_EACH_VALUE (Remaining, next, remaining) {
        lab->later_seconds = seconds_after(&loop, remaining, next);
        if (!run_turn(&loop, next, error))
            return false;
    }
    return true;
}
