#include "suite.h"

#include <math.h>

#include "stats/verdict.h"

TEST(welch, agrees_with_scipy)
{
    /* scipy.stats.ttest_ind(log(values), log(baseline), equal_var=False) */
    const double values[] = {1210, 1075, 1330, 1160};
    const double baseline[] = {1000, 1012, 991, 1005, 987, 1020, 998};
    const Estimate estimate = welch_estimate(values, 4, baseline, 7);
    g_assert_cmpint(estimate.log_ratios.n, ==, 4);
    g_assert_cmpfloat_with_epsilon(estimate.effect_pct, 18.807733208, 1e-6);
    g_assert_cmpfloat_with_epsilon(estimate.low_pct, 3.245727208, 1e-6);
    g_assert_cmpfloat_with_epsilon(estimate.high_pct, 36.715366841, 1e-6);
    g_assert_cmpfloat_with_epsilon(estimate.p, 0.029601762, 1e-8);
}

TEST(welch, one_value_gives_an_effect_but_no_interval)
{
    const Estimate estimate = welch_estimate((double[]){110}, 1, (double[]){50, 200}, 2);
    g_assert_cmpfloat_with_epsilon(estimate.effect_pct, 10, 1e-9);
    g_assert_true(isnan(estimate.low_pct) && isnan(estimate.p));
    g_assert_true(isnan(welch_estimate(NULL, 0, (double[]){50, 200}, 2).effect_pct));
}

TEST(welch, identical_values_are_equivalent)
{
    const double same[] = {0.1, 0.1, 0.1};
    const Estimate estimate = welch_estimate(same, 3, same, 2);
    g_assert_cmpfloat(estimate.p, ==, 1);
    g_assert_cmpint(stats_verdict(&estimate, estimate.p, 2), ==, VERDICT_EQUIVALENT);
}

static void draw(GRand *random, double *values, size_t count, double centre, double noise)
{
    for (size_t i = 0; i < count; i++) {
        const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
        values[i] = centre * exp(noise * radius * cos(2 * G_PI * g_rand_double(random)));
    }
}

TEST(welch, intervals_cover_the_truth_when_the_smaller_group_is_noisier)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const int experiments = 20000;
    int covered = 0;
    for (int i = 0; i < experiments; i++) {
        double values[5];
        double baseline[12];
        draw(random, values, G_N_ELEMENTS(values), 1050, 0.08);
        draw(random, baseline, G_N_ELEMENTS(baseline), 1000, 0.02);
        const Estimate estimate =
            welch_estimate(values, G_N_ELEMENTS(values), baseline, G_N_ELEMENTS(baseline));
        covered += estimate.low_pct <= 5 && 5 <= estimate.high_pct;
    }
    g_assert_cmpfloat_with_epsilon((double)covered / experiments, 0.95, 0.01);
}
