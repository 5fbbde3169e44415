/* Tabulates every metric: each trial's figure in each cell, and each variant's means. */
#include "analysis/analysis_steps.h"

#include <math.h>

double measurement_figure(const TrialResult *trial, const MeasurementRecord *measurement,
                          const char *metric)
{
    return trial_counts(trial) ? metrics_get(measurement->metrics, metric) : NAN;
}

double measurement_rate(const Results *results, const TrialResult *trial,
                        const MeasurementRecord *measurement)
{
    return trial->variant
               ? campaign_rate(results->campaign, trial->variant->record, measurement->workload)
               : 0;
}

static size_t table_index(const Cell *cell, const MetricKind *metric)
{
    return cell->first_figure +
           (metric->is_added ? metric->place : (size_t)(metric - metric_kinds));
}

static size_t table_size(const Results *results)
{
    return (size_t)results->cells->len * results->metrics->len;
}

double trial_figure(const TrialResult *trial, const Cell *cell, const MetricKind *metric)
{
    return trial->figures[table_index(cell, metric)];
}

const Summary *variant_summary(const VariantResult *variant, const Cell *cell,
                               const MetricKind *metric)
{
    return &variant->summaries[table_index(cell, metric)];
}

double variant_mean(const VariantResult *variant, const Cell *cell)
{
    const Comparison *comparison = variant_comparison(variant, cell);
    return comparison && isfinite(comparison->subject_mean)
               ? comparison->subject_mean
               : variant_summary(variant, cell, cell->metric)->geometric_mean;
}

static double mean_of_repeats(const TrialResult *trial, const Cell *cell, const char *metric)
{
    double sum = 0;
    int repeats = 0;
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
        if (cell_holds(cell, measurement)) {
            sum += measurement_figure(trial, measurement, metric);
            repeats++;
        }
    }
    return repeats > 0 ? sum / repeats : NAN;
}

/* The analysis reads each figure many times, and the records are too large for a CPU's caches. */
static void tabulate_figures(const Results *results, TrialResult *trial)
{
    trial->figures = g_new(double, table_size(results));
    FOR_EACH (const Cell, cell, results->cells)
        FOR_EACH (const MetricKind, kind, results->metrics)
            trial->figures[table_index(cell, kind)] = mean_of_repeats(trial, cell, kind->name);
}

static Summary summarize(const VariantResult *variant, const Cell *cell, const MetricKind *metric)
{
    g_autofree double *values = g_new(double, variant->good_trials->len);
    size_t count = 0;
    double log_sum = 0;
    FOR_EACH (const TrialResult, trial, variant->good_trials) {
        const double value = trial_figure(trial, cell, metric);
        if (isfinite(value)) {
            values[count++] = value;
            log_sum += log(value);
        }
    }
    const Moments moments = stats_moments(values, count);
    return (Summary){
        .n = moments.n,
        .mean = moments.mean,
        .geometric_mean = isfinite(log_sum) ? exp(log_sum / moments.n) : moments.mean,
        .spread_pct = 100 * moments.deviation / moments.mean,
    };
}

static void summarize_cell(const Results *results, VariantResult *variant, const Cell *cell,
                           const GPtrArray *metrics)
{
    Summary *summaries = &variant->summaries[cell->first_figure];
    int measured = 0;
    for (size_t i = 0; i < metrics->len; i++) {
        summaries[i] = summarize(variant, cell, metrics->pdata[i]);
        measured = MAX(measured, summaries[i].n);
    }
    for (size_t i = 0; i < metrics->len; i++)
        summaries[i].is_partial = summaries[i].n > 0 && summaries[i].n < measured;

    const TransactionCounts transactions = count_transactions(results, variant, cell);
    g_array_append_val(variant->transactions, transactions);
}

static void count_rounds(Results *results, VariantResult *variant)
{
    g_autoptr(GHashTable) tried_rounds = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) good_rounds = g_hash_table_new(NULL, NULL);
    FOR_EACH (TrialResult, trial, variant->trials) {
        if (!trial->is_superseded && trial->record->status != TRIAL_INTERRUPTED)
            g_hash_table_add(tried_rounds, GINT_TO_POINTER(trial->record->round));
        if (trial_counts(trial)) {
            g_hash_table_add(good_rounds, GINT_TO_POINTER(trial->record->round));
            g_ptr_array_add(variant->good_trials, trial);
        }
    }
    variant->good_rounds = (int)g_hash_table_size(good_rounds);
    variant->failed_rounds = (int)g_hash_table_size(tried_rounds) - variant->good_rounds;
    variant->attempts = count_attempts(variant);

    results->planned_trials += results->planned_rounds;
    results->good_trials += variant->good_rounds;
    results->missing_trials += results->planned_rounds - (int)g_hash_table_size(tried_rounds);
}

static bool has_setting(const VariantRecord *variant, const char *prefix)
{
    FOR_EACH (const Pair, setting, variant->settings)
        if (g_str_has_prefix(setting->name, prefix))
            return true;
    return false;
}

/* A VM's software is not listed. There the system's hash covers a build, and else it is a package.
 */
static char *identify_build(const VariantRecord *variant, const StartRecord *start)
{
    const bool names_own_server = has_setting(variant, "bindir") || has_setting(variant, "build.");
    const char *system = names_own_server ? variant->system_sha256 : NULL;
    const char *binary = pairs_get(variant->software, "postgres") ?: system;
    GString *text = g_string_new(start->postgres_version);
    g_string_append_printf(text, " %s", binary ?: "");
    /* Code layout moves an extension as it moves the server. */
    if (has_setting(variant, "build.extensions"))
        FOR_EACH (const Pair, file, variant->software)
            if (g_str_has_suffix(file->name, ".so"))
                g_string_append(text, file->value);
    return g_string_free(text, false);
}

static void note_observations(VariantResult *variant)
{
    variant->placement = describe_placement(variant);
    if (variant->good_trials->len == 0) {
        FOR_EACH (const TrialResult, trial, variant->trials)
            if (trial->checks->len > 0)
                variant->proof_trial = trial;
        return;
    }
    const TrialResult *first = variant->good_trials->pdata[0];
    variant->first_good_trial = variant->proof_trial = first;
    if (!first->start)
        return;
    variant->build = identify_build(variant->record, first->start);
    FOR_EACH (const Check, check, first->start->proof)
        variant->segment_is_on_thp |=
            streq(check->subject, CHECK_SEGMENT_ON_THP) && streq(check->observed, "yes");
}

static Slicing summarize_slices(const Results *results)
{
    Slicing slicing = {.off_reason =
                           pairs_get(results->campaign->conditions, CONDITION_SLICES_OFF)};
    g_autoptr(GHashTable) rounds = g_hash_table_new(NULL, NULL);
    bool has_unsliced = false;
    FOR_EACH (const TrialResult, trial, results->trials) {
        const TrialRecord *record = trial->record;
        if (record->cause == CAUSE_SLICES_DISTORT && !slicing.off_reason)
            slicing.off_reason = record->reason;
        if (!trial_counts(trial))
            continue;
        has_unsliced |= record->slice_ms == 0;
        if (record->slice_ms > 0) {
            slicing.slice_ms = record->slice_ms;
            g_hash_table_add(rounds, GINT_TO_POINTER(record->round));
        }
    }
    slicing.rounds = (int)g_hash_table_size(rounds);
    slicing.is_partial = slicing.rounds > 0 && has_unsliced;
    return slicing;
}

void summarize_trials(Results *results)
{
    results->slicing = summarize_slices(results);
    FOR_EACH (TrialResult, trial, results->trials)
        tabulate_figures(results, trial);
    FOR_EACH (VariantResult, variant, results->variants) {
        count_rounds(results, variant);
        note_observations(variant);
        variant->summaries = g_new(Summary, table_size(results));
        FOR_EACH (const Cell, cell, results->cells) {
            summarize_cell(results, variant, cell, results->metrics);
            results->has_metric |= variant_summary(variant, cell, cell->metric)->n > 0;
        }
    }
}
