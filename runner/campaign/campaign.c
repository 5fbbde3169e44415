#include "campaign/campaign.h"

#include <math.h>

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "campaign/prepare.h"
#include "campaign/remaining.h"
#include "campaign/results.h"
#include "campaign/trial.h"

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

/* A labrun that was killed left the attempt's folder, but no record. */
static bool record_if_killed(const Lab *lab, Store *store, Remaining *next, GError **error)
{
    const Turn *turn = &g_array_index(lab->plan->schedule, Turn, next->index);
    g_autoptr(TrialRecord) trial =
        results_begin_trial(lab->target, turn, next->index + 1, next->attempt);
    g_autofree char *folder = path_join(lab->results, trial->folder);
    if (!file_exists(folder))
        return true;
    trial->status = TRIAL_INTERRUPTED;
    trial->reason = g_strdup("labrun was killed");
    trial->seconds = trial->pgbench_seconds = NAN;
    g_clear_pointer(&trial->started_at, g_free);
    next->attempt++;
    return store_add_trial(store, trial, error);
}

static bool run_trials(Lab *lab, Store *store, const CampaignOptions *options, GError **error)
{
    /* The estimate counts as one good trial, so it fades as real ones finish. */
    double good_seconds = options->estimated_trial_seconds;
    unsigned good_count = 1;

    g_autoptr(GArray) remaining = remaining_trials(lab->plan, options->earlier);
    unsigned left = remaining->len;
    FOR_EACH_VALUE (Remaining, next, remaining) {
        if (!interrupt_check(error) || !record_if_killed(lab, store, next, error))
            return false;
        lab->expected_end = now() + left-- * good_seconds / good_count;

        g_autoptr(GError) fatal = NULL;
        g_autoptr(TrialRecord) trial = trial_run(lab, next->index, next->attempt, &fatal);
        const bool stored = store_add_trial(store, trial, fatal ? NULL : error);
        if (fatal) {
            g_propagate_error(error, g_steal_pointer(&fatal));
            return false;
        }
        if (!stored)
            return false;

        announce(trial, next->index + 1, lab->plan->schedule->len);
        if (trial->status == TRIAL_OK) {
            good_seconds += trial->seconds;
            good_count++;
        }
    }
    return true;
}

static Store *begin(Plan *plan, Target *target, const CampaignOptions *options, Fd *lock,
                    GError **error)
{
    /* Preparing can take an hour, in which the user may go on editing the originals. */
    g_autofree char *inputs = path_join(options->scratch, "as-started");
    if (!folder_make(inputs, error) || !matrix_save(plan->matrix, inputs, error) ||
        !campaign_prepare(plan, target, options->scratch, error) ||
        !folder_make(options->results, error))
        return NULL;
    *lock = results_lock(options->results, error);
    return *lock >= 0 ? results_create(options->results, inputs, plan, target, error) : NULL;
}

static Store *take_up(Plan *plan, Target *target, const CampaignOptions *options, GError **error)
{
    if (!campaign_prepare(plan, target, options->scratch, error))
        return NULL;
    return results_reopen(options->results, options->earlier, plan, target, error);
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

bool campaign_run(Plan *plan, Target *target, const CampaignOptions *options, GError **error)
{
    g_auto(Fd) lock = -1;
    g_autoptr(Store) store = options->earlier ? take_up(plan, target, options, error)
                                              : begin(plan, target, options, &lock, error);
    if (!store)
        return false;
    say("results go to %s", options->results);

    g_autoptr(GPtrArray) boot_ids = boot_ids_of(options->earlier);
    g_autoptr(GHashTable) failed_boots = g_hash_table_new(NULL, NULL);
    Lab lab = {.plan = plan,
               .target = target,
               .results = options->results,
               .boot_ids = boot_ids,
               .failed_boots = failed_boots};
    if (run_trials(&lab, store, options, error))
        return true;
    const bool is_plain = g_regex_match_simple("^[\\w./+-]+\\z", options->results, G_REGEX_RAW, 0);
    g_autofree char *folder =
        is_plain ? g_strdup(options->results) : g_shell_quote(options->results);
    return error_append(error, "\nthe trials that finished are kept; to go on: labrun resume %s",
                        folder);
}
