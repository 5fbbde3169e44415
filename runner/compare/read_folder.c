/* Reads a results folder. Each good trial is one run in each of its cells. */
#include "compare/input.h"

#include <math.h>

#include "analysis/same_work.h"
#include "base/units.h"
#include "store/store.h"

#define SHOWN_HASH_DIGITS 8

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

static void reject_trial(Input *input, const char *folder, const TrialRecord *trial,
                         const char *cause)
{
    g_autofree char *reason =
        g_strdup_printf("%s, round %d, %s: %.*s", trial->variant, trial->round,
                        trial_status_name(trial->status), (int)strcspn(cause, "\n"), cause);
    input_reject(input, folder, 0, reason);
}

/* The conditions are put in the terms of pgbench's output, so that the two can be compared. */
static void add_workload_conditions(GPtrArray *conditions, const WorkloadRecord *workload)
{
    /* A key that is not in use is not stored, which must not pass for unknown. */
    for (const char *const *key =
             ARGV(CONDITION_RATE, "variables", "setup", "repeats", "reset", "hooks");
         *key; key++)
        pairs_set(conditions, *key, "none");
    pairs_set(conditions, CONDITION_RATE_LIMIT, workload->rate > 0 ? "on" : "off");
    FOR_EACH (const Pair, key, workload->conditions) {
        g_autofree char *hash_name = g_strconcat(key->name, "_sha256", NULL);
        const char *hash = pairs_get(workload->conditions, hash_name);
        const bool is_count = streq(key->name, "transactions");
        g_autofree char *value =
            hash ? g_strdup_printf("%s (%.*s)", key->value, SHOWN_HASH_DIGITS, hash)
                 : g_strconcat(key->value, is_count ? " transactions per client" : "", NULL);
        if (!g_str_has_suffix(key->name, "_sha256") && !streq(key->name, CONDITION_VARIED))
            pairs_set(conditions, is_count ? CONDITION_DURATION : key->name, value);
    }
    pairs_set(conditions, CONDITION_RECONNECT,
              pairs_get(workload->conditions, "reconnect") ? "on" : "off");
}

/* A condition that the levels set stands among the settings of the trial's variant. */
static void add_own_conditions(GPtrArray *conditions, const VariantRecord *variant,
                               const Cell *cell)
{
    g_autofree char *prefix = workload_setting_path(cell->curve ?: cell->workload, "");
    FOR_EACH (const Pair, setting, variant->settings)
        if (g_str_has_prefix(setting->name, prefix))
            pairs_set(conditions, setting->name + strlen(prefix), setting->value);
}

static GPtrArray *conditions_of(const CampaignRecord *campaign, const TrialResult *trial,
                                const Cell *cell, const char *variant)
{
    GPtrArray *conditions = pairs_new();
    if (variant)
        pairs_set(conditions, CONDITION_VARIANT, variant);
    pairs_set(conditions, CONDITION_WORKLOAD, cell->workload);
    if (cell->scale)
        pairs_set(conditions, CONDITION_SCALE, format_integer(cell->scale).text);
    if (cell->clients)
        pairs_set(conditions, CONDITION_CLIENTS, format_integer(cell->clients).text);
    const WorkloadRecord *workload = campaign_workload(campaign, cell->workload);
    if (workload)
        add_workload_conditions(conditions, workload);
    if (trial->variant)
        add_own_conditions(conditions, trial->variant->record, cell);
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement))
            pairs_set(conditions, CONDITION_THREADS, format_integer(measurement->threads).text);
    if (campaign->accelerator)
        pairs_set(conditions, "accelerator", campaign->accelerator);
    return conditions;
}

static const char *fingerprint_of(Input *input, const TrialResult *trial, const Cell *cell,
                                  const char *name)
{
    g_autofree char *value = trial_fingerprint(trial, cell, name);
    return *value ? g_string_chunk_insert(input->words, value) : NULL;
}

static Run run_of(Input *input, const TrialResult *trial, const Cell *cell)
{
    const double succeeded = trial_figure(trial, cell, metric_kind(METRIC_TRANSACTIONS));
    Run run = {.value = trial_figure(trial, cell, cell->metric),
               .failed = fmax(trial_figure(trial, cell, metric_kind(METRIC_FAILED)), 0),
               .answer = fingerprint_of(input, trial, cell, FINGERPRINT_ANSWER),
               .rows = fingerprint_of(input, trial, cell, FINGERPRINT_ROWS)};
    /* A transaction that pgbench skipped is work left undone, as a failed one is. */
    run.failed += fmax(trial_figure(trial, cell, metric_kind(METRIC_SKIPPED)), 0);
    if (succeeded > 0) {
        run.tried = succeeded + run.failed;
        run.rate = cell->rate > 0
                       ? trial_figure(trial, cell, metric_kind(METRIC_TPS)) * run.tried / succeeded
                       : 0;
    }
    return run;
}

static bool count_trial(Input *input, const char *folder, const Results *results,
                        const TrialResult *trial, const char *variant, GError **error)
{
    FOR_EACH (const Cell, cell, results->cells) {
        const char *name = cell->metric->name;
        RunMetric metric;
        if (!input_stored_metric(input, folder, cell->metric, &metric, error))
            return false;
        const Run run = run_of(input, trial, cell);
        g_autoptr(GPtrArray) conditions = conditions_of(results->campaign, trial, cell, variant);
        g_autofree char *zero = g_strdup_printf("its %s is 0, which gives no ratio", name);
        if (run.value > 0)
            input_add_run(input, conditions, &metric, run);
        else if (run.value == 0)
            reject_trial(input, folder, trial->record, zero);
        else
            input_warn(input, "Some trials in %s have no %s, and are not counted.", folder, name);
    }
    return true;
}

bool input_read_folder(Input *input, const char *folder, const char *variant, GError **error)
{
    g_autoptr(CampaignRecord) campaign = store_read(folder, error);
    if (!campaign || !check_variant(campaign, folder, variant, error))
        return false;
    g_autoptr(Results) results = results_of_metric(campaign, NULL, input->request.name, error);
    if (!results)
        return false;

    const bool several = !variant && campaign->variants->len > 1;
    FOR_EACH (const TrialResult, trial, results->trials) {
        const TrialRecord *record = trial->record;
        if (trial->is_superseded || (variant && !streq(record->variant, variant)))
            continue;
        const char *name = several ? record->variant : NULL;
        if (record->status != TRIAL_INTERRUPTED)
            input_count_attempt(input, name, record->status == TRIAL_FAILED);
        if (record->status != TRIAL_OK)
            reject_trial(input, folder, record, record->reason ?: "no reason was recorded");
        else if (!count_trial(input, folder, results, trial, name, error))
            return false;
    }
    FOR_EACH (const char, warning, results->warnings)
        input_warn(input, "%s", warning);
    return true;
}
