#include "analysis/ranking.h"

#include <math.h>

#include "analysis/analysis_steps.h"

/* A test of two variants over all cells of a workload. */
typedef struct {
    Ranking *ranking;
    const VariantResult *subject;
    const VariantResult *baseline;
    bool hurts_subject;
    bool hurts_baseline;
} VariantPair;

/* The two arrays have an element for each pair. */
typedef struct {
    GArray *pairs; /* VariantPair */
    GArray *tests; /* FamilyTest */
} Family;

/* Without a difference, the highest mean is only the luckiest. */
static bool shows_difference(const Results *results, const char *workload)
{
    const GPtrArray *const families[] = {results->factor_effects, results->comparisons};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        FOR_EACH (const Comparison, comparison, families[i])
            if (streq(comparison->workload, workload) && verdict_is_difference(comparison->verdict))
                return true;
    return false;
}

/* A higher score is better. It is NAN if the variant lacks a figure, or has a fault. */
static double score_of(const Results *results, const VariantResult *variant, const char *workload)
{
    double score = 0;
    FOR_EACH (const Cell, cell, results->cells) {
        if (!streq(cell->workload, workload))
            continue;
        const Comparison *comparison = variant_comparison(variant, cell);
        if (comparison && comparison->fault.hurts_subject)
            return NAN;
        const Summary *summary = variant_summary(variant, cell, cell->metric);
        score += as_gain(cell->metric, log(summary->geometric_mean));
    }
    return isfinite(score) ? score : NAN;
}

static GArray *pairings_over(const Results *results, const char *workload,
                             const VariantResult *variant, const VariantResult *other)
{
    GArray *pairings = g_array_new(false, false, sizeof(Pairing));
    FOR_EACH (const Cell, cell, results->cells)
        if (streq(cell->workload, workload))
            g_array_append_vals(pairings, &((Pairing){variant, other, cell}), 1);
    return pairings;
}

static int by_score(const void *a, const void *b, void *scores)
{
    const double first = ((const double *)scores)[((const RankedVariant *)a)->variant->place];
    const double second = ((const double *)scores)[((const RankedVariant *)b)->variant->place];
    return (first < second) - (first > second);
}

static Ranking *order_by_mean(const Results *results, const Rounds *rounds, const char *workload)
{
    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.workload = workload,
                         .metric = results_metric(results, workload),
                         .ranked = g_array_new(false, false, sizeof(RankedVariant)),
                         .unranked = g_ptr_array_new(),
                         .leaders = g_ptr_array_new(),
                         .beaten = g_ptr_array_new(),
                         .cells_diverge = workload_diverges(results, workload),
                         .conf_lines = list_new(g_free),
                         .other_settings = list_new(g_free)};
    const VariantResult *baseline = results_variant(results, results->baseline->name);
    g_autofree double *scores = g_new(double, results->variants->len);
    FOR_EACH (VariantResult, variant, results->variants) {
        scores[variant->place] = score_of(results, variant, workload);
        if (isnan(scores[variant->place])) {
            g_ptr_array_add(ranking->unranked, variant);
            continue;
        }
        g_autoptr(GArray) pairings = pairings_over(results, workload, variant, baseline);
        const RankedVariant ranked = {
            .variant = variant,
            .estimate = variant == baseline ? stats_estimate(NULL, 0)
                                            : rounds_sample(rounds, pairings, NULL).estimate};
        g_array_append_val(ranking->ranked, ranked);
    }
    g_array_sort_with_data(ranking->ranked, by_score, scores);
    return ranking;
}

static const VariantResult *first_of(const Ranking *ranking)
{
    return g_array_index(ranking->ranked, RankedVariant, 0).variant;
}

/* The sides are those of a factor effect, so that a single factor gets the same verdicts here. */
static void add_pair(const Family *family, const Results *results, const Rounds *rounds,
                     VariantPair pair)
{
    if (pair.subject->record == results->baseline)
        pair = (VariantPair){
            .ranking = pair.ranking, .subject = pair.baseline, .baseline = pair.subject};
    const Ranking *ranking = pair.ranking;
    g_autoptr(GArray) pairings =
        pairings_over(results, ranking->workload, pair.subject, pair.baseline);
    Comparison sides = {.subject = pair.subject->record->name,
                        .baseline = pair.baseline->record->name,
                        .workload = ranking->workload,
                        .metric = ranking->metric};
    sides.fault = find_fault(results, &sides, pairings);
    const FamilyTest test = {.estimate = rounds_sample(rounds, pairings, NULL).estimate,
                             .allowed = allowed_verdicts(&sides),
                             .lower_is_better = ranking->metric->better == BETTER_LOWER};
    pair.hurts_subject = sides.fault.hurts_subject;
    pair.hurts_baseline = sides.fault.hurts_baseline;
    g_free(sides.fault.text);
    g_array_append_val(family->pairs, pair);
    g_array_append_val(family->tests, test);
}

static bool tests_all_pairs(const Results *results)
{
    return results->variants->len <= MOST_LEVELS_IN_ALL_PAIRS;
}

static void add_pairs(const Family *family, const Results *results, const Rounds *rounds,
                      Ranking *ranking)
{
    const VariantResult *first = first_of(ranking);
    FOR_EACH (const VariantResult, baseline, results->variants)
        FOR_EACH (const VariantResult, subject, results->variants)
            if (baseline->place < subject->place &&
                (tests_all_pairs(results) || baseline == first || subject == first))
                add_pair(
                    family, results, rounds,
                    (VariantPair){.ranking = ranking, .subject = subject, .baseline = baseline});
}

/*
 * Among many variants, only the one with the best mean is tested against the others. The data chose
 * it, so each test is corrected for all the pairs that might have been tested (Bonferroni).
 */
static void judge_pairs(const Family *family, const Results *results)
{
    const double margin_pct = results->campaign->margin_pct;
    if (tests_all_pairs(results)) {
        stats_judge((FamilyTest *)(void *)family->tests->data, family->tests->len, margin_pct);
        return;
    }
    const double possible_pairs = family->tests->len / 2.0 * results->variants->len;
    FOR_EACH_VALUE (FamilyTest, test, family->tests) {
        test->estimate.p_cautious *= possible_pairs;
        stats_judge(test, 1, margin_pct);
    }
}

static RankedVariant *find_ranked(const Ranking *ranking, const VariantResult *variant)
{
    FOR_EACH_VALUE (RankedVariant, ranked, ranking->ranked)
        if (ranked->variant == variant)
            return ranked;
    return NULL;
}

/* Lost trials can make a pair contradict the order of the means. Such a pair decides nothing. */
static void note_win(Ranking *ranking, const VariantResult *winner, const VariantResult *loser)
{
    RankedVariant *above = find_ranked(ranking, winner);
    RankedVariant *below = find_ranked(ranking, loser);
    if (above && below && above < below) {
        above->worst_place--;
        below->best_place++;
    }
    if (winner == first_of(ranking))
        g_ptr_array_add(ranking->beaten, (VariantResult *)loser);
}

/* What the tests say of the variant with the best mean, beyond whom it beats. */
typedef struct {
    unsigned equivalents;
    bool fails_more; /* it has a fault that another ranked variant does not have */
} Lead;

static Lead apply_tests(const Family *family, const Results *results, Ranking *ranking)
{
    const bool has_difference = shows_difference(results, ranking->workload);
    const VariantResult *first = first_of(ranking);
    Lead lead = {0};
    for (unsigned i = 0; i < family->pairs->len; i++) {
        const VariantPair *pair = &g_array_index(family->pairs, VariantPair, i);
        const FamilyTest *test = &g_array_index(family->tests, FamilyTest, i);
        if (pair->ranking != ranking)
            continue;
        if (has_difference && test->verdict == VERDICT_FASTER)
            note_win(ranking, pair->subject, pair->baseline);
        if (has_difference && test->verdict == VERDICT_SLOWER)
            note_win(ranking, pair->baseline, pair->subject);

        const bool is_subject = pair->subject == first;
        if ((!is_subject && pair->baseline != first) ||
            !find_ranked(ranking, is_subject ? pair->baseline : pair->subject))
            continue;
        lead.fails_more |= is_subject ? pair->hurts_subject : pair->hurts_baseline;
        if (test->verdict != VERDICT_EQUIVALENT)
            continue;
        lead.equivalents++;
        ranking->margin_pct = fmax(
            ranking->margin_pct, stats_margin_pct(&test->estimate, results->campaign->margin_pct));
    }
    return lead;
}

static void conclude_ranking(const Family *family, Results *results, Ranking *ranking)
{
    FOR_EACH_VALUE (RankedVariant, ranked, ranking->ranked) {
        ranked->best_place = 1;
        ranked->worst_place = ranking->ranked->len;
    }
    const Lead lead = apply_tests(family, results, ranking);
    GPtrArray *leaders = ranking->leaders;
    FOR_EACH_VALUE (const RankedVariant, ranked, ranking->ranked)
        if (!g_ptr_array_find(ranking->beaten, ranked->variant, NULL))
            g_ptr_array_add(leaders, (VariantResult *)ranked->variant);
    ranking->leaders_are_equivalent = leaders->len > 1 && lead.equivalents == leaders->len - 1;
    if (lead.fails_more || !shows_difference(results, ranking->workload))
        return;

    ranking->winner = leaders->len == 1 && ranking->beaten->len > 0 ? leaders->pdata[0] : NULL;
    ranking_add_lines(ranking, results);
    const Best best = {.workload = ranking->workload,
                       .variant = leaders->pdata[0],
                       .rival = leaders->len > 1 ? leaders->pdata[1] : NULL,
                       .cells_diverge = ranking->cells_diverge};
    g_array_append_val(results->best, best);
}

void rank_variants(Results *results, const Rounds *rounds)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(VariantPair));
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(FamilyTest));
    const Family family = {pairs, tests};
    FOR_EACH (const char, workload, results->workloads) {
        Ranking *ranking = order_by_mean(results, rounds, workload);
        if (results->variants->len < 2 || ranking->metric->better == BETTER_NEITHER ||
            ranking->ranked->len == 0) {
            ranking_free(ranking);
            continue;
        }
        add_pairs(&family, results, rounds, ranking);
        g_ptr_array_add(results->rankings, ranking);
    }
    judge_pairs(&family, results);
    FOR_EACH (Ranking, ranking, results->rankings)
        conclude_ranking(&family, results, ranking);
    results->is_sweep = results->variants->len > 2 || server_settings_differ(results);
}

void ranking_free(Ranking *ranking)
{
    g_array_unref(ranking->ranked);
    g_ptr_array_unref(ranking->unranked);
    g_ptr_array_unref(ranking->leaders);
    g_ptr_array_unref(ranking->beaten);
    g_ptr_array_unref(ranking->conf_lines);
    g_ptr_array_unref(ranking->other_settings);
    g_free(ranking);
}
