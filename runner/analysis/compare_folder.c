/* A results folder: each good trial is one run in each of its cells. */
#include "analysis/compare_read.h"

#include "analysis/results.h"
#include "base/text.h"
#include "store/store.h"

static bool check_variant(const CampaignRecord *campaign, const char *folder, const char *name,
                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const VariantRecord, variant, campaign->variants)
        g_ptr_array_add(names, variant->name);
    if (!name || strings_contain(names, name))
        return true;
    g_autofree char *hint = suggestion(name, names, "variants");
    return fail(error, ERROR_INPUT, "%s has no variant \"%s\"" HINT "%s", folder, name, hint);
}

static void reject_trial(Input *input, const char *folder, const TrialRecord *trial)
{
    const char *cause = trial->reason ?: "no reason was recorded";
    g_autofree char *reason =
        g_strdup_printf("%s, round %d, %s: %.*s", trial->variant, trial->round,
                        trial_status_name(trial->status), (int)strcspn(cause, "\n"), cause);
    input_reject(input, folder, 0, reason);
}

static void count_trial(Input *input, const Results *results, const TrialResult *trial,
                        const char *variant)
{
    FOR_EACH (const Cell, cell, results->cells) {
        const Conditions conditions = {
            .variant = variant,
            .workload = cell->workload,
            .scale = cell->scale,
            .clients = cell->clients,
        };
        const double tps = trial_figure(trial, cell, "tps");
        if (tps > 0)
            input_add_run(input, &conditions, tps);
    }
}

bool input_read_folder(Input *input, const char *folder, const char *variant, GError **error)
{
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    if (!campaign || !check_variant(campaign, folder, variant, error))
        return false;
    g_autoptr(Results) results = results_new(campaign, NULL, error);
    if (!results)
        return false;

    const bool several = !variant && campaign->variants->len > 1;
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->is_superseded || (variant && !streq(trial->record->variant, variant)))
            continue;
        if (trial->record->status == TRIAL_OK)
            count_trial(input, results, trial, several ? trial->record->variant : NULL);
        else
            reject_trial(input, folder, trial->record);
    }
    FOR_EACH (const char, warning, results->warnings)
        input_warn(input, "%s", warning);
    return true;
}
