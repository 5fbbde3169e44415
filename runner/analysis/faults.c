/* Finds where the sides of a comparison did not do the same work, which no ratio shows. */
#include "analysis/analysis_steps.h"

#include <math.h>

/* A variant that skips more than this share of its transactions does not hold the rate. */
#define MOST_SKIPPED_SHARE 0.02
/* A single stall skips a burst of transactions, so a smaller gap says nothing of the variants. */
#define LEAST_SKIPPED_GAP 0.001

static bool is_crash(const TrialRecord *trial)
{
    return trial->cause == CAUSE_SERVER_CRASH || trial->cause == CAUSE_TARGET_LOST;
}

/*
 * A round moves to another machine when its own machine fails, so of such an attempt only a
 * crash of the server counts. A variant that kills its machine will do so on the next one too. A
 * round that runs again on the same machine is the retry of a sliced trial, and excuses nothing.
 * The loss of a client's own machine never counts.
 */
static bool counts_for_variant(const TrialResult *trial)
{
    return trial->record->status != TRIAL_INTERRUPTED &&
           trial->record->cause != CAUSE_CLIENT_LOST &&
           (!trial->has_moved || trial->record->cause == CAUSE_SERVER_CRASH);
}

AttemptCounts count_attempts(const VariantResult *variant)
{
    AttemptCounts counts = {0};
    FOR_EACH (const TrialResult, trial, variant->trials) {
        if (!counts_for_variant(trial))
            continue;
        const bool failed = trial->record->status == TRIAL_FAILED;
        counts.all++;
        counts.failed += failed;
        counts.crashed += failed && is_crash(trial->record);
    }
    return counts;
}

TransactionCounts count_transactions(const Results *results, const VariantResult *variant,
                                     const Cell *cell)
{
    TransactionCounts counts = {
        .rate = campaign_rate(results->campaign, variant->record, cell->workload)};
    g_autofree double *shares = g_new(double, variant->trials->len);
    size_t trials = 0;
    FOR_EACH (const TrialResult, trial, variant->trials) {
        FailureCount own = {0};
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
            if (!trial_counts(trial) || !cell_holds(cell, measurement))
                continue;
            const GPtrArray *metrics = measurement->metrics;
            const double completed = metrics_get(metrics, METRIC_TRANSACTIONS);
            const double failed = fmax(metrics_get(metrics, METRIC_FAILED), 0);
            const double skipped = fmax(metrics_get(metrics, METRIC_SKIPPED), 0);
            rate_add_run(&counts.pace, metrics_get(metrics, METRIC_TPS), completed, failed,
                         metrics_get(metrics, METRIC_LATENCY));
            counts.skips.failed += skipped;
            counts.skips.tried += isnan(completed) ? 0 : completed + failed + skipped;
            own.failed += isnan(completed) ? 0 : failed;
            own.tried += isnan(completed) ? 0 : completed + failed;
        }
        counts.failures.failed += own.failed;
        counts.failures.tried += own.tried;
        if (own.tried > 0)
            shares[trials++] = failure_share(own);
    }
    counts.failures.shares = stats_moments(shares, trials);
    counts.skips_many = failure_share(counts.skips) > MOST_SKIPPED_SHARE;
    counts.misses_rate =
        counts.skips_many || (counts.rate > 0 && rate_is_missed(&counts.pace, counts.rate));
    return counts;
}

/* The checks run from the gravest fault down, and only the first that hurts a side is described. */
typedef struct {
    FaultKind kind;
    bool hurts[2]; /* indexed by Side */
    GPtrArray *clauses;
} FaultSearch;

typedef enum {
    SUBJECT,
    BASELINE,
} Side;

G_GNUC_PRINTF(4, 5)
static void note(FaultSearch *found, FaultKind kind, Side side, const char *format, ...)
{
    if (found->hurts[side])
        return;
    found->kind = MAX(found->kind, kind);
    found->hurts[side] = true;
    va_list values;
    va_start(values, format);
    g_ptr_array_add(found->clauses, g_strdup_vprintf(format, values));
    va_end(values);
}

static Side worse_side(const FailureCount counts[2])
{
    return failure_share(counts[SUBJECT]) > failure_share(counts[BASELINE]) ? SUBJECT : BASELINE;
}

static void check_runs(FaultSearch *found, FaultKind kind, const Comparison *comparison,
                       const FailureCount counts[2])
{
    if (!failed_runs_differ(counts[SUBJECT], counts[BASELINE]))
        return;
    const char *const names[] = {comparison->subject, comparison->baseline};
    const Side hurt = worse_side(counts);
    note(found, kind, hurt, "%s %s in %.0f of %.0f attempts, and %s in %.0f of %.0f", names[hurt],
         kind == FAULT_CRASHES ? "crashed" : "failed", counts[hurt].failed, counts[hurt].tried,
         names[!hurt], counts[!hurt].failed, counts[!hurt].tried);
}

static void check_attempts(FaultSearch *found, const Comparison *comparison, const GArray *pairings)
{
    FailureCount crashes[2] = {0};
    FailureCount failures[2] = {0};
    int lost_rounds = 0;
    FOR_EACH_VALUE (const Pairing, pairing, pairings) {
        /* A variant has a pairing in each cell, and its attempts count once. */
        if (pairing->cell != g_array_index(pairings, Pairing, 0).cell)
            continue;
        const VariantResult *const sides[] = {pairing->variant, pairing->baseline};
        for (Side side = SUBJECT; side <= BASELINE; side++) {
            const AttemptCounts *counts = &sides[side]->attempts;
            crashes[side].failed += counts->crashed;
            failures[side].failed += counts->failed;
            crashes[side].tried = failures[side].tried += counts->all;
            lost_rounds += sides[side]->failed_rounds;
        }
    }
    check_runs(found, FAULT_CRASHES, comparison, crashes);
    /* One slow boot or missed deadline that a retry made good says nothing of either side. */
    if (lost_rounds > 0 || failures[SUBJECT].failed + failures[BASELINE].failed > 1)
        check_runs(found, FAULT_FAILED_ATTEMPTS, comparison, failures);
}

/* Returns " on read, scale 10, 4 clients", or nothing if the comparison has only one cell. */
static char *cell_suffix(const Results *results, const Comparison *comparison, const Cell *cell)
{
    if (comparison->cell || results->cells->len == 1)
        return g_strdup("");
    g_autofree char *name = cell_name(cell);
    return g_strconcat(" on ", name, NULL);
}

static void check_transactions(FaultSearch *found, const Results *results,
                               const Comparison *comparison, const Pairing *pairing)
{
    const VariantResult *const sides[] = {pairing->variant, pairing->baseline};
    const FailureCount counts[] = {variant_transactions(sides[SUBJECT], pairing->cell)->failures,
                                   variant_transactions(sides[BASELINE], pairing->cell)->failures};
    if (!failure_rates_differ(counts[SUBJECT], counts[BASELINE]))
        return;
    const Side hurt = worse_side(counts);
    g_autofree char *place = cell_suffix(results, comparison, pairing->cell);
    note(found, FAULT_FAILED_TRANSACTIONS, hurt,
         "%s failed %.3g%% of its transactions%s, and %s %.3g%%", sides[hurt]->record->name,
         100 * failure_share(counts[hurt]), place, sides[!hurt]->record->name,
         100 * failure_share(counts[!hurt]));
}

/* Skipping lowers the throughput and adds to these counts, so it cannot flatter any of them. */
static bool counts_skips(const MetricKind *metric)
{
    return metric->is_throughput || streq(metric->name, METRIC_SKIPPED) ||
           streq(metric->name, METRIC_SKIPPED_SHARE) || streq(metric->name, METRIC_LATE_SHARE);
}

/* The transactions that a variant skips are those that would have been its slowest. */
static void check_skips(FaultSearch *found, const Results *results, const Comparison *comparison,
                        const Pairing *pairing)
{
    const VariantResult *const sides[] = {pairing->variant, pairing->baseline};
    for (Side side = SUBJECT; side <= BASELINE; side++) {
        const TransactionCounts *own = variant_transactions(sides[side], pairing->cell);
        const FailureCount other = variant_transactions(sides[!side], pairing->cell)->skips;
        const bool skips_more =
            failure_share(own->skips) - failure_share(other) >= LEAST_SKIPPED_GAP &&
            failure_rates_differ(own->skips, other);
        if (!own->skips_many && !skips_more)
            continue;
        g_autofree char *place = cell_suffix(results, comparison, pairing->cell);
        note(found, FAULT_RATE_MISSED, side, "%s skipped %.3g%% of its transactions%s",
             sides[side]->record->name, 100 * failure_share(own->skips), place);
    }
}

static void check_rate(FaultSearch *found, const Results *results, const Comparison *comparison,
                       const Pairing *pairing)
{
    const VariantResult *const sides[] = {pairing->variant, pairing->baseline};
    for (Side side = SUBJECT; side <= BASELINE; side++) {
        const TransactionCounts *counts = variant_transactions(sides[side], pairing->cell);
        if (!counts->misses_rate || counts->skips_many)
            continue;
        g_autofree char *place = cell_suffix(results, comparison, pairing->cell);
        note(found, FAULT_RATE_MISSED, side,
             "%s could not hold the rate of %.10g tps%s, and gave %.1f", sides[side]->record->name,
             counts->rate, place, counts->pace.transactions / counts->pace.seconds);
    }
}

Fault find_fault(const Results *results, const Comparison *comparison, const GArray *pairings)
{
    /* Nothing tells which of two answers is the right one, so they hurt both sides. */
    FOR_EACH_VALUE (const Pairing, pairing, pairings) {
        g_autofree char *answers = describe_differing_answers(pairing);
        if (answers) {
            g_autofree char *place = cell_suffix(results, comparison, pairing->cell);
            return (Fault){FAULT_ANSWERS, true, true, g_strconcat(answers, place, NULL)};
        }
    }
    g_autoptr(GPtrArray) clauses = list_new(g_free);
    FaultSearch found = {.clauses = clauses};
    check_attempts(&found, comparison, pairings);
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        check_transactions(&found, results, comparison, pairing);
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        if (!counts_skips(pairing->cell->metric))
            check_skips(&found, results, comparison, pairing);
    FOR_EACH_VALUE (const Pairing, pairing, pairings)
        check_rate(&found, results, comparison, pairing);
    return (Fault){found.kind, found.hurts[SUBJECT], found.hurts[BASELINE],
                   found.kind == FAULT_NONE ? NULL : strings_join(clauses, "; ")};
}
