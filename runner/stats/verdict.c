#include "stats/verdict.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/lab.h"

#define WANTED_CHANCE 0.8
#define MOST_ROUNDS 10000000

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

Verdict stats_verdict(const Estimate *estimate, double p_adjusted, double margin_pct)
{
    if (estimate->low_pct >= -margin_pct && estimate->high_pct <= margin_pct)
        return VERDICT_EQUIVALENT;
    if (p_adjusted < SIGNIFICANCE)
        return estimate->effect_pct > 0 ? VERDICT_FASTER : VERDICT_SLOWER;
    return VERDICT_INCONCLUSIVE;
}

/* Returns the standard errors by which a mean of n values strays with probability `alpha`. */
static double critical_t(double alpha, int n)
{
    return gsl_cdf_tdist_Qinv(alpha / 2, n - 1);
}

/* Returns the chance that the mean of a new campaign falls in [from, to]. */
static double chance_between(const Moments *truth, int rounds, double from, double to)
{
    if (from >= to)
        return 0;
    const double standard_error = truth->deviation / sqrt(rounds);
    return gsl_cdf_tdist_P((to - truth->mean) / standard_error, rounds - 1) -
           gsl_cdf_tdist_P((from - truth->mean) / standard_error, rounds - 1);
}

static double chance_of_verdict(const Moments *truth, int rounds, double margin_pct, size_t tests)
{
    const double standard_error = truth->deviation / sqrt(rounds);
    const double half_width = critical_t(SIGNIFICANCE, rounds) * standard_error;
    /* The estimate assumes Holm's strictest step, since the other tests' results are unknown. */
    const double significant = critical_t(SIGNIFICANCE / (double)tests, rounds) * standard_error;
    const double least_equivalent = log1p(-fmin(margin_pct / 100, 1)) + half_width;
    const double most_equivalent = log1p(margin_pct / 100) - half_width;

    const double different = 1 - chance_between(truth, rounds, -significant, significant);
    const double only_equivalent = chance_between(
        truth, rounds, fmax(least_equivalent, -significant), fmin(most_equivalent, significant));
    return different + only_equivalent;
}

static bool pairs_suffice(const Moments *truth, int pairs, double margin_pct, size_t tests)
{
    return truth->deviation == 0 ||
           chance_of_verdict(truth, 2 * pairs, margin_pct, MAX(tests, 1)) >= WANTED_CHANCE;
}

int stats_rounds_needed(const Estimate *estimate, double margin_pct, size_t tests)
{
    const Moments *truth = &estimate->log_ratios;
    if (truth->n < 2)
        return 0;

    /* The search counts pairs of rounds, because an even number of rounds cancels drift. */
    int too_few = truth->n / 2;
    int enough = too_few + 1;
    for (; !pairs_suffice(truth, enough, margin_pct, tests); enough *= 2) {
        if (2 * enough > MOST_ROUNDS)
            return 0;
        too_few = enough;
    }
    /* The bisection stops within 4%, since the figure is rough anyway. */
    while (enough - too_few > MAX(enough / 25, 1)) {
        const int middle = (too_few + enough) / 2;
        if (pairs_suffice(truth, middle, margin_pct, tests))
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

static void judge(FamilyTest *test, double margin_pct, size_t tests)
{
    Verdict verdict = stats_verdict(&test->estimate, test->p_adjusted, margin_pct);
    if (test->lower_is_better && verdict_is_difference(verdict))
        verdict = verdict == VERDICT_FASTER ? VERDICT_SLOWER : VERDICT_FASTER;
    test->is_withheld = !is_allowed(verdict, test->allowed);
    test->verdict = test->is_withheld ? VERDICT_INCONCLUSIVE : verdict;

    const bool is_open = verdict == VERDICT_INCONCLUSIVE && !test->is_withheld;
    test->lost_to_correction = is_open && test->estimate.p < SIGNIFICANCE;
    test->rounds_needed = is_open && test->wants_rounds_needed
                              ? stats_rounds_needed(&test->estimate, margin_pct, tests)
                              : 0;
}

void stats_judge(FamilyTest *family, size_t count, double margin_pct)
{
    g_autofree double *p = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        p[i] = family[i].estimate.p;
    const size_t tests = stats_holm(p, count);
    for (size_t i = 0; i < count; i++) {
        family[i].p_adjusted = p[i];
        judge(&family[i], margin_pct, tests);
    }
}
