/* Finds where the variants of a query or a recovery differ in their answers, plans or WAL. */
#include "analysis/same_work.h"

#include <math.h>

#include "analysis/analysis_steps.h"
#include "base/units.h"

/* Two servers write a little more or less for the same transactions. */
#define MOST_WAL_RATIO 1.01
#define MOST_PLANS_LISTED 4

char *trial_fingerprint(const TrialResult *trial, const Cell *cell, const char *name)
{
    g_autoptr(GPtrArray) repeats = list_new(g_free);
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        if (cell_holds(cell, measurement) && pairs_get(measurement->fingerprints, name))
            strings_add_once(repeats, pairs_get(measurement->fingerprints, name));
    return strings_join(repeats, " then ");
}

/* Returns the different values that the good trials have. */
static GPtrArray *values_of(const VariantResult *variant, const Cell *cell, const char *name)
{
    GPtrArray *values = list_new(g_free);
    FOR_EACH (const TrialResult, trial, variant->good_trials) {
        g_autofree char *value = trial_fingerprint(trial, cell, name);
        if (*value)
            strings_add_once(values, value);
    }
    return values;
}

/* A value that changes between the trials of both sides, as the time does, tells nothing. */
bool fingerprints_differ(const GPtrArray *ours, const GPtrArray *theirs)
{
    if (MIN(ours->len, theirs->len) != 1)
        return false;
    return ours->len != theirs->len || !streq(ours->pdata[0], theirs->pdata[0]);
}

char *describe_differing_answers(const Pairing *pairing)
{
    if (pairing->cell->kind != WORKLOAD_QUERY)
        return NULL;
    const char *name = pairing->variant->record->name;
    const char *other = pairing->baseline->record->name;
    g_autoptr(GPtrArray) rows = values_of(pairing->variant, pairing->cell, FINGERPRINT_ROWS);
    g_autoptr(GPtrArray) other_rows = values_of(pairing->baseline, pairing->cell, FINGERPRINT_ROWS);
    if (fingerprints_differ(rows, other_rows)) {
        g_autofree char *count = join_at_most(rows, " or ", 3);
        g_autofree char *other_count = join_at_most(other_rows, " or ", 3);
        return g_strdup_printf("%s and %s gave different answers, of %s and %s rows", name, other,
                               count, other_count);
    }
    g_autoptr(GPtrArray) ours = values_of(pairing->variant, pairing->cell, FINGERPRINT_ANSWER);
    g_autoptr(GPtrArray) theirs = values_of(pairing->baseline, pairing->cell, FINGERPRINT_ANSWER);
    return fingerprints_differ(ours, theirs)
               ? g_strdup_printf("%s and %s gave different answers", name, other)
               : NULL;
}

static void warn_of_changing_answers(Results *results, const Cell *cell, const char *place)
{
    unsigned changing = 0;
    FOR_EACH (const VariantResult, variant, results->variants) {
        g_autoptr(GPtrArray) answers = values_of(variant, cell, FINGERPRINT_ANSWER);
        changing += answers->len > 1;
    }
    if (changing > 1)
        strings_add(results->warnings,
                    "On %s, the answer changes from trial to trial, as a time or a random number "
                    "does. So only its number of rows is compared between the variants.",
                    place);
}

/* Names the variants that had the plan, and the first log that shows it. */
static char *describe_plan(const Results *results, const Cell *cell, const char *plan)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    const char *log = NULL;
    FOR_EACH (const VariantResult, variant, results->variants) {
        FOR_EACH (const TrialResult, trial, variant->good_trials) {
            FOR_EACH (const MeasurementRecord, run, trial->measurements) {
                if (cell_holds(cell, run) &&
                    streq(pairs_get(run->fingerprints, FINGERPRINT_PLAN), plan)) {
                    strings_add_once(names, variant->record->name);
                    log = log ?: run->log;
                }
            }
        }
    }
    g_autofree char *list = join_at_most(names, ", ", MOST_LISTED);
    return g_strdup_printf("%s had the plan in %s", list, log ?: "its log");
}

static void warn_of_plans(Results *results, const Cell *cell, const char *place)
{
    g_autoptr(GPtrArray) plans = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH (const TrialResult, trial, variant->good_trials)
            FOR_EACH (const MeasurementRecord, run, trial->measurements)
                if (cell_holds(cell, run) && pairs_get(run->fingerprints, FINGERPRINT_PLAN))
                    strings_add_once(plans, pairs_get(run->fingerprints, FINGERPRINT_PLAN));
    if (plans->len < 2)
        return;
    g_autoptr(GPtrArray) clauses = list_new(g_free);
    FOR_EACH (const char, plan, plans)
        g_ptr_array_add(clauses, describe_plan(results, cell, plan));
    g_autofree char *list = join_at_most(clauses, "; ", MOST_PLANS_LISTED);
    strings_add(results->warnings, "The plans differ on %s: %s.", place, list);
}

static void warn_of_wal(Results *results, const Cell *cell, const char *place)
{
    const MetricKind *metric = results_metric_named(results, METRIC_WAL_REPLAYED);
    double least = NAN;
    double most = NAN;
    FOR_EACH (const VariantResult, variant, results->variants) {
        least = fmin(least, variant_summary(variant, cell, metric)->mean);
        most = fmax(most, variant_summary(variant, cell, metric)->mean);
    }
    if (most > MOST_WAL_RATIO * least)
        strings_add(results->warnings,
                    "On %s, the variants replayed the same transactions but not the same WAL: they "
                    "wrote from %s to %s of it. The effect includes that difference.",
                    place, format_size(llround(least)).text, format_size(llround(most)).text);
}

void warn_of_differing_work(Results *results)
{
    FOR_EACH (const Cell, cell, results->cells) {
        g_autofree char *place = cell_name(cell);
        if (cell->kind == WORKLOAD_QUERY) {
            warn_of_plans(results, cell, place);
            warn_of_changing_answers(results, cell, place);
        } else if (cell->kind == WORKLOAD_SERVER) {
            warn_of_wal(results, cell, place);
        }
    }
}
