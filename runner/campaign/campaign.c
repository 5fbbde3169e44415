#include "campaign/campaign.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "campaign/prepare.h"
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

static bool run_trials(Lab *lab, Store *store, double estimated_trial_seconds, GError **error)
{
    const unsigned count = lab->plan->schedule->len;
    /* The estimate counts as one good trial, so it fades as real ones finish. */
    double good_seconds = estimated_trial_seconds;
    unsigned good_count = 1;

    for (unsigned index = 0; index < count; index++) {
        if (!interrupt_check(error))
            return false;
        lab->expected_end = now() + (count - index) * good_seconds / good_count;

        g_autoptr(GError) fatal = NULL;
        g_autoptr(TrialRecord) trial = trial_run(lab, index, &fatal);
        const bool stored = store_add_trial(store, trial, fatal ? NULL : error);
        if (fatal) {
            g_propagate_error(error, g_steal_pointer(&fatal));
            return false;
        }
        if (!stored)
            return false;

        announce(trial, index + 1, count);
        if (trial->status == TRIAL_OK) {
            good_seconds += trial->seconds;
            good_count++;
        }
    }
    return true;
}

bool campaign_run(Plan *plan, Target *target, const CampaignOptions *options, GError **error)
{
    /* Preparing can take an hour, in which the user may go on editing the originals. */
    g_autofree char *inputs = path_join(options->scratch, "as-started");
    if (!folder_make(inputs, error) || !matrix_save(plan->matrix, inputs, error) ||
        !campaign_prepare(plan, target, options->scratch, error))
        return false;
    g_autoptr(Store) store = results_create(options->results, inputs, plan, target, error);
    if (!store)
        return false;
    say("results go to %s", options->results);

    g_autoptr(GPtrArray) boot_ids = list_new(g_free);
    g_autoptr(GHashTable) failed_boots = g_hash_table_new(NULL, NULL);
    Lab lab = {.plan = plan,
               .target = target,
               .results = options->results,
               .boot_ids = boot_ids,
               .failed_boots = failed_boots};
    return run_trials(&lab, store, options->estimated_trial_seconds, error) ||
           error_append(error, "\nthe trials that finished are kept: labrun report %s",
                        options->results);
}
