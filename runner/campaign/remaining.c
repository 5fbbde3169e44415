#include "campaign/remaining.h"

#include "base/file.h"
#include "campaign/results.h"

static char *key_of(int round, const char *variant)
{
    return g_strdup_printf("%d %s", round, variant);
}

typedef struct {
    const TrialRecord *last;
    int failures;
} History;

static GHashTable *histories_of(const CampaignRecord *campaign)
{
    GHashTable *histories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!campaign)
        return histories;
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        char *key = key_of(trial->round, trial->variant);
        const History *before = g_hash_table_lookup(histories, key);
        History *history = g_new(History, 1);
        *history =
            (History){trial, (before ? before->failures : 0) + (trial->status == TRIAL_FAILED)};
        g_hash_table_insert(histories, key, history);
    }
    return histories;
}

/* An attempt makes its folder first, and its record last. */
static bool has_begun(const char *results, const Turn *turn, const Remaining *next)
{
    g_autofree char *name = results_trial_folder(turn, next->index + 1, next->attempt);
    g_autofree char *folder = path_join(results, name);
    return file_exists(folder);
}

GArray *remaining_trials(const Plan *plan, const char *results, const CampaignRecord *earlier)
{
    g_autoptr(GHashTable) histories = histories_of(earlier);
    GArray *remaining = g_array_new(false, false, sizeof(Remaining));
    for (unsigned index = 0; index < plan->schedule->len; index++) {
        const Turn *turn = &g_array_index(plan->schedule, Turn, index);
        g_autofree char *key = key_of(turn->round, turn->variant->name);
        const History *history = g_hash_table_lookup(histories, key);
        Remaining next = {.index = index,
                          .attempt = history ? history->last->attempt + 1 : 1,
                          .failures = history ? history->failures : 0};
        next.was_under_way = earlier && has_begun(results, turn, &next);
        if (!history || history->last->status == TRIAL_INTERRUPTED || next.was_under_way)
            g_array_append_val(remaining, next);
    }
    return remaining;
}
