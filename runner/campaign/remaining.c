#include "campaign/remaining.h"

static char *key_of(int round, const char *variant)
{
    return g_strdup_printf("%d %s", round, variant);
}

GArray *remaining_trials(const Plan *plan, const CampaignRecord *earlier)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (earlier)
        FOR_EACH (TrialRecord, trial, earlier->trials)
            g_hash_table_insert(latest, key_of(trial->round, trial->variant), trial);

    GArray *remaining = g_array_new(false, false, sizeof(Remaining));
    for (unsigned index = 0; index < plan->schedule->len; index++) {
        const Turn *turn = &g_array_index(plan->schedule, Turn, index);
        g_autofree char *key = key_of(turn->round, turn->variant->name);
        const TrialRecord *last = g_hash_table_lookup(latest, key);
        const Remaining next = {index, last ? last->attempt + 1 : 1};
        if (!last || last->status == TRIAL_INTERRUPTED)
            g_array_append_val(remaining, next);
    }
    return remaining;
}
