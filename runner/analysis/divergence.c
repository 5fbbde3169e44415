/* Finds the cells for which a factor effect, being an average, cannot speak. */
#include "analysis/analysis_steps.h"

#include <math.h>

/* With fewer rounds, noise alone too often puts every round beyond the margin. */
#define LEAST_ROUNDS_FOR_A_STREAK 4

/* What is known of one variant's comparison with the baseline in one cell. */
typedef struct {
    int averages;         /* the factor effects against the baseline that include the comparison */
    int passing_averages; /* how many of those effects rule out a slowdown */
    bool gains_elsewhere; /* such an effect shows a gain, or the variant's other cells do */
    Estimate contrast;    /* the effect in this cell against that in the workload's other cells */
    bool stands_apart;    /* the contrast is shown to be a difference */
} Evidence;

typedef struct {
    Results *results;
    const Rounds *rounds;
    Evidence *evidence; /* indexed by variant, then by cell */
} Search;

static Evidence *evidence_of(const Search *search, const VariantResult *variant, const Cell *cell)
{
    return &search->evidence[variant->place * search->results->cells->len + cell->place];
}

static bool excludes_a_loss(const MetricKind *metric, const Estimate *estimate)
{
    return least_gain_pct(metric, estimate) > 0;
}

static void note_average(const Search *search, const Comparison *effect)
{
    g_autoptr(GArray) pairings = pairings_of(search->results, effect);
    FOR_EACH_VALUE (const Pairing, pairing, pairings) {
        Evidence *evidence = evidence_of(search, pairing->variant, pairing->cell);
        evidence->averages++;
        evidence->passing_averages +=
            least_gain_pct(effect->metric, &effect->estimate) >= -effect->margin_pct;
        evidence->gains_elsewhere |= excludes_a_loss(effect->metric, &effect->estimate);
    }
}

static void contrast_cell(const Search *search, const VariantResult *variant, const Cell *cell)
{
    const Results *results = search->results;
    const VariantResult *baseline = results_variant(results, results->baseline->name);
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Pairing));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(Pairing));
    FOR_EACH (const Cell, other, results->cells) {
        if (other == cell || !streq(other->workload, cell->workload))
            continue;
        g_array_append_vals(own, &((Pairing){variant, baseline, cell}), 1);
        g_array_append_vals(others, &((Pairing){variant, baseline, other}), 1);
    }
    Evidence *evidence = evidence_of(search, variant, cell);
    const Estimate elsewhere = rounds_sample(search->rounds, others, NULL).estimate;
    evidence->gains_elsewhere |= excludes_a_loss(cell->metric, &elsewhere);
    evidence->contrast = rounds_sample(search->rounds, own, others).estimate;
    /* One cell has no contrast, and two have one between them, which must not count twice. */
    if (others->len == 0 ||
        (others->len == 1 && g_array_index(others, Pairing, 0).cell->place < cell->place))
        evidence->contrast = stats_estimate(NULL, 0);
}

/* The contrasts are a family of their own for Holm's correction. */
static void judge_contrasts(const Search *search)
{
    const Results *results = search->results;
    FOR_EACH (const VariantResult, variant, results->variants) {
        FOR_EACH (const Cell, cell, results->cells) {
            if (variant->record == results->baseline)
                evidence_of(search, variant, cell)->contrast = stats_estimate(NULL, 0);
            else
                contrast_cell(search, variant, cell);
        }
    }
    const size_t count = (size_t)results->variants->len * results->cells->len;
    g_autofree FamilyTest *tests = g_new0(FamilyTest, count);
    for (size_t i = 0; i < count; i++)
        tests[i].estimate = search->evidence[i].contrast;
    stats_judge(tests, count, results->campaign->margin_pct);
    for (size_t i = 0; i < count; i++)
        search->evidence[i].stands_apart = verdict_is_difference(tests[i].verdict);
}

/* Returns -1 if the estimate is a loss beyond the margin, 1 if it is such a gain, and else 0. */
static int direction(const Comparison *comparison)
{
    const double gain = comparison_gain_pct(comparison);
    return (gain > comparison->margin_pct) - (gain < -comparison->margin_pct);
}

/*
 * Among many cells of two like variants, noise makes some look slower. So a loss that has no
 * verdict needs more: a gain elsewhere that pays for it, or its own rounds to agree on it.
 */
static bool shows_loss(const Search *search, const Comparison *comparison, const Evidence *evidence)
{
    if (comparison->verdict == VERDICT_SLOWER)
        return true;
    if (direction(comparison) >= 0)
        return false;
    const double margin_pct = comparison->margin_pct;
    const MetricKind *metric = comparison->metric;
    const Estimate *estimate = &comparison->estimate;
    const double most_gain =
        fmax(as_gain(metric, estimate->low_pct), as_gain(metric, estimate->high_pct));
    g_autoptr(GArray) pairings = pairings_of(search->results, comparison);
    const Sample sample = rounds_sample(search->rounds, pairings, NULL);
    const double best_round =
        fmax(as_gain(metric, sample.lowest_pct), as_gain(metric, sample.highest_pct));
    return evidence->gains_elsewhere || most_gain < -margin_pct ||
           (estimate->log_ratios.n >= LEAST_ROUNDS_FOR_A_STREAK && best_round < -margin_pct);
}

static Coverage coverage_of(const Search *search, const Comparison *comparison,
                            const Evidence *evidence, bool effects_vary)
{
    if (evidence->averages == 0 || !estimate_has_interval(&comparison->estimate))
        return COVERAGE_NONE;
    if (shows_loss(search, comparison, evidence))
        return evidence->passing_averages == evidence->averages ? COVERAGE_HIDES_LOSS
                                                                : COVERAGE_NONE;
    return effects_vary ? COVERAGE_NONE : COVERAGE_WHOLE;
}

static void judge_variant(const Search *search, const VariantResult *variant, const char *workload,
                          bool factors_interact)
{
    Results *results = search->results;
    Divergence found = {0};
    bool cells_differ = false;
    FOR_EACH (const Cell, cell, results->cells) {
        const Comparison *comparison = variant_comparison(variant, cell);
        if (!streq(cell->workload, workload) || !estimate_has_interval(&comparison->estimate))
            continue;
        cells_differ |= evidence_of(search, variant, cell)->stands_apart;
        if (!found.worst || comparison_gain_pct(comparison) < comparison_gain_pct(found.worst))
            found.worst = comparison;
        if (!found.best || comparison_gain_pct(comparison) > comparison_gain_pct(found.best))
            found.best = comparison;
    }
    if (found.worst) {
        cells_differ |=
            found.worst->verdict == VERDICT_SLOWER && found.best->verdict == VERDICT_FASTER;
        if (cells_differ && direction(found.worst) != direction(found.best))
            g_array_append_val(results->divergences, found);
    }
    FOR_EACH (const Cell, cell, results->cells) {
        Comparison *comparison = variant_comparison(variant, cell);
        if (streq(cell->workload, workload))
            comparison->coverage =
                coverage_of(search, comparison, evidence_of(search, variant, cell),
                            cells_differ || factors_interact);
    }
}

static bool has_interaction(const Results *results, const char *workload)
{
    FOR_EACH (const Interaction, interaction, results->interactions)
        if (streq(interaction->effect->workload, workload))
            return true;
    return false;
}

bool workload_diverges(const Results *results, const char *workload)
{
    FOR_EACH_VALUE (const Divergence, divergence, results->divergences)
        if (streq(divergence->worst->workload, workload))
            return true;
    return false;
}

static void mark_diverging(const GPtrArray *family, const char *workload)
{
    FOR_EACH (Comparison, comparison, family)
        comparison->cells_diverge |= streq(comparison->workload, workload);
}

void find_divergences(Results *results, const Rounds *rounds)
{
    if (results->comparisons->len == 0)
        return;
    g_autofree Evidence *evidence =
        g_new0(Evidence, ((size_t)results->variants->len * results->cells->len));
    const Search search = {results, rounds, evidence};
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (is_against_baseline(results, effect))
            note_average(&search, effect);
    judge_contrasts(&search);
    FOR_EACH (const char, workload, results->workloads) {
        const bool factors_interact = has_interaction(results, workload);
        FOR_EACH (const VariantResult, variant, results->variants)
            if (variant->record != results->baseline)
                judge_variant(&search, variant, workload, factors_interact);
        if (workload_diverges(results, workload)) {
            mark_diverging(results->factor_effects, workload);
            mark_diverging(results->comparisons, workload);
        }
    }
}
