#include "stats/verdict.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/lab.h"
#include "stats/sequence.h"

#define WANTED_CHANCE 0.8
#define MOST_ROUNDS 10000000
/*
 * An effect of just CODE_LAYOUT_PCT is never shown to be larger, nor to be smaller. The figure is
 * only rough, so an interval of this width in percentage points ends the attempt.
 */
#define NARROWEST_USEFUL_PCT (CODE_LAYOUT_PCT / 2)

size_t stats_holm(double *p, size_t count)
{
    g_autofree double *keys = g_new(double, count);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = isnan(p[i]) ? INFINITY : p[i];
        tests += !isnan(p[i]);
    }
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, keys, 1, count);

    double highest = 0;
    for (size_t rank = 0; rank < tests; rank++) {
        highest = fmax(highest, (double)(tests - rank) * p[order[rank]]);
        p[order[rank]] = fmin(highest, 1);
    }
    return tests;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_EQUIVALENT] = "equivalent",
        [VERDICT_FASTER] = "faster",
        [VERDICT_SLOWER] = "slower",
    };
    return names[verdict];
}

double stats_margin_pct(const Estimate *estimate, double margin_pct)
{
    return fmax(margin_pct, estimate->allowances.layout_pct);
}

bool stats_is_pinned_to_layout(const Estimate *estimate)
{
    return estimate->allowances.layout_pct > 0 &&
           estimate->high_pct - estimate->low_pct < NARROWEST_USEFUL_PCT;
}

Verdict stats_verdict(const Estimate *estimate, double p_verdict, double margin_pct)
{
    const double margin = stats_margin_pct(estimate, margin_pct);
    if (estimate->low_pct >= -margin && estimate->high_pct <= margin)
        return VERDICT_EQUIVALENT;
    if (p_verdict < SIGNIFICANCE)
        return estimate->effect_pct > 0 ? VERDICT_FASTER : VERDICT_SLOWER;
    return VERDICT_INCONCLUSIVE;
}

/* A campaign whose size is sought. */
typedef struct {
    const Estimate *truth;
    double margin_pct;
    double
        alpha; /* the level of Holm's strictest step, since the other tests' results are unknown */
    SequenceBoundary boundary; /* the boundary at that level, if the campaign is sequential */
} Study;

/* Returns the chance that the mean of a new campaign falls in [from, to]. */
static double chance_between(const Moments *truth, int rounds, double from, double to)
{
    if (from >= to)
        return 0;
    const double standard_error = truth->deviation / sqrt(rounds);
    return gsl_cdf_tdist_P((to - truth->mean) / standard_error, rounds - 1) -
           gsl_cdf_tdist_P((from - truth->mean) / standard_error, rounds - 1);
}

static double chance_of_verdict(const Study *study, int rounds)
{
    const Moments *truth = &study->truth->log_ratios;
    const Allowances *allowances = &study->truth->allowances;
    const double standard_error = truth->deviation / sqrt(rounds);
    const double half_width =
        standard_error * (allowances->is_sequential
                              ? sequence_critical(SEQUENCE_BOUNDARY_95, rounds)
                              : gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, rounds - 1));
    if (allowances->layout_pct > 0 && 2 * 100 * half_width < NARROWEST_USEFUL_PCT)
        return 1;

    const double significant =
        allowances->layout_pct / 100 +
        standard_error * (allowances->is_sequential
                              ? sequence_critical(study->boundary, rounds)
                              : gsl_cdf_tdist_Qinv(study->alpha / 2, rounds - 1));
    const double least_equivalent = log1p(-fmin(study->margin_pct / 100, 1)) + half_width;
    const double most_equivalent = log1p(study->margin_pct / 100) - half_width;

    const double different = 1 - chance_between(truth, rounds, -significant, significant);
    const double only_equivalent = chance_between(
        truth, rounds, fmax(least_equivalent, -significant), fmin(most_equivalent, significant));
    return different + only_equivalent;
}

static bool pairs_suffice(const Study *study, int pairs)
{
    return study->truth->log_ratios.deviation == 0 ||
           chance_of_verdict(study, 2 * pairs) >= WANTED_CHANCE;
}

int stats_rounds_needed(const Estimate *estimate, double margin_pct, size_t tests)
{
    const Moments *truth = &estimate->log_ratios;
    if (truth->n < 2)
        return 0;
    Study study = {.truth = estimate,
                   .margin_pct = stats_margin_pct(estimate, margin_pct),
                   .alpha = SIGNIFICANCE / (double)MAX(tests, 1)};
    if (estimate->allowances.is_sequential)
        study.boundary = sequence_boundary(study.alpha);

    /* The search counts pairs of rounds, because an even number of rounds cancels drift. */
    int too_few = truth->n / 2;
    int enough = too_few + 1;
    for (; !pairs_suffice(&study, enough); enough *= 2) {
        if (2 * enough > MOST_ROUNDS)
            return 0;
        too_few = enough;
    }
    /* The bisection stops within 4%, since the figure is rough anyway. */
    while (enough - too_few > MAX(enough / 25, 1)) {
        const int middle = (too_few + enough) / 2;
        if (pairs_suffice(&study, middle))
            enough = middle;
        else
            too_few = middle;
    }
    return 2 * enough;
}

static bool is_allowed(Verdict verdict, AllowedVerdicts allowed)
{
    return allowed == ALLOW_ANY_VERDICT ||
           (allowed == ALLOW_ONLY_SLOWER && verdict == VERDICT_SLOWER) ||
           (allowed == ALLOW_ONLY_FASTER && verdict == VERDICT_FASTER);
}

static Doubt doubt_of(const FamilyTest *test)
{
    if (!(test->estimate.p < SIGNIFICANCE))
        return DOUBT_NONE;
    if (test->p_adjusted >= SIGNIFICANCE)
        return DOUBT_MANY_TESTS;
    return test->estimate.allowances.layout_pct > 0 ? DOUBT_CODE_LAYOUT : DOUBT_MIRRORED_ROUNDS;
}

static void judge(FamilyTest *test, double margin_pct, size_t tests)
{
    Verdict verdict = stats_verdict(&test->estimate, test->p_verdict, margin_pct);
    if (test->lower_is_better && verdict_is_difference(verdict))
        verdict = verdict == VERDICT_FASTER ? VERDICT_SLOWER : VERDICT_FASTER;
    test->is_withheld = !is_allowed(verdict, test->allowed);
    test->verdict = test->is_withheld ? VERDICT_INCONCLUSIVE : verdict;

    const bool is_open = verdict == VERDICT_INCONCLUSIVE && !test->is_withheld;
    test->doubt = is_open ? doubt_of(test) : DOUBT_NONE;
    test->rounds_needed =
        is_open && test->wants_rounds_needed && !stats_is_pinned_to_layout(&test->estimate)
            ? stats_rounds_needed(&test->estimate, margin_pct, tests)
            : 0;
}

void stats_judge(FamilyTest *family, size_t count, double margin_pct)
{
    g_autofree double *p = g_new(double, count);
    g_autofree double *cautious = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        const Estimate *estimate = &family[i].estimate;
        p[i] = isnan(estimate->p) && estimate->allowances.is_sequential ? 1 : estimate->p;
        cautious[i] = fmax(p[i], estimate->p_cautious);
    }
    const size_t tests = stats_holm(p, count);
    stats_holm(cautious, count);
    for (size_t i = 0; i < count; i++) {
        const bool is_tested = !isnan(family[i].estimate.p);
        family[i].p_adjusted = is_tested ? p[i] : NAN;
        family[i].p_verdict = is_tested ? cautious[i] : NAN;
        judge(&family[i], margin_pct, tests);
    }
}
