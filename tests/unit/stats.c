#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/stats.h"
#include "stats/verdict.h"

#define ESTIMATE(...)                                                                              \
    estimate_of((const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

static Estimate estimate_of(const double *ratios, size_t count)
{
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(ratios[i]);
    return stats_estimate(logs, count);
}

static void assert_estimate(Estimate estimate, double effect, double low, double high, double p)
{
    g_assert_cmpfloat_with_epsilon(estimate.effect_pct, effect, 1e-5);
    g_assert_cmpfloat_with_epsilon(estimate.low_pct, low, 1e-5);
    g_assert_cmpfloat_with_epsilon(estimate.high_pct, high, 1e-5);
    g_assert_cmpfloat_with_epsilon(estimate.p, p, 1e-7);
}

/* The expected values are from SciPy 1.10.1: ttest_1samp(log(ratios), 0), with its
 * confidence_interval(). */
TEST(stats, agrees_with_scipy)
{
    assert_estimate(ESTIMATE(1.05, 1.02, 1.08, 1.03), 4.475056, 0.370597, 8.747358, 0.04016636);
    assert_estimate(ESTIMATE(0.9, 1.2), 3.923048, -83.290506, 546.339148, 0.8335876);
    assert_estimate(ESTIMATE(0.97, 0.95, 0.99, 0.96, 0.98, 0.94), -3.515115, -5.458691, -1.531584,
                    0.00628131);
    assert_estimate(ESTIMATE(1.004, 0.993, 1.011, 1.002, 0.987, 1.009, 1.015, 0.998, 1.001, 1.007,
                             0.991, 1.013),
                    0.254632, -0.315659, 0.828187, 0.34759268);
}

/* The expected values are from SciPy's linregress, and for several groups from NumPy's lstsq. */
TEST(stats, a_trend_agrees_with_scipy)
{
    Trend trend = {0};
    g_assert_true(isnan(trend_slope(&trend)) && isnan(trend_p(&trend)));
    trend_add_group(&trend, (double[]){0, 0.25, 0.5, 0.75, 1}, (double[]){1, 1.2, 1.1, 1.5, 1.4},
                    5);
    g_assert_cmpfloat_with_epsilon(trend_slope(&trend), 0.44, 1e-8);
    g_assert_cmpfloat_with_epsilon(trend_p(&trend), 0.07582649, 1e-8);
    trend_add_group(&trend, (double[]){0, 0.5, 1}, (double[]){7, 7.4, 7.3}, 3);
    g_assert_cmpfloat_with_epsilon(trend_slope(&trend), 0.37777778, 1e-8);
    g_assert_cmpfloat_with_epsilon(trend_p(&trend), 0.03538668, 1e-8);
}

TEST(stats, too_few_rounds_give_no_figure)
{
    g_assert_true(isnan(stats_estimate(NULL, 0).effect_pct));
    const Estimate one = ESTIMATE(1.01);
    g_assert_cmpfloat_with_epsilon(one.effect_pct, 1, 1e-9);
    g_assert_true(isnan(one.low_pct) && isnan(one.high_pct) && isnan(one.p));
    g_assert_cmpint(stats_verdict(&one, one.p, 2), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(stats_rounds_needed(&one, 2, 1), ==, 0);
}

TEST(stats, identical_values_give_a_point)
{
    assert_estimate(ESTIMATE(1, 1, 1), 0, 0, 0, 1);
    assert_estimate(ESTIMATE(1.1, 1.1, 1.1), 10, 10, 10, 0);
}

TEST(stats, holm_steps_down_and_skips_what_was_not_tested)
{
    double p[] = {0.04, NAN, 0.01, 0.035, 0.6, 0.7};
    g_assert_cmpuint(stats_holm(p, G_N_ELEMENTS(p)), ==, 5);
    g_assert_cmpfloat_with_epsilon(p[2], 0.05, 1e-12);
    g_assert_cmpfloat_with_epsilon(p[3], 0.14, 1e-12);
    g_assert_cmpfloat_with_epsilon(p[0], 0.14, 1e-12);
    g_assert_true(p[4] == 1 && p[5] == 1 && isnan(p[1]));
}

TEST(stats, equivalence_comes_before_significance)
{
    const Estimate small = {.effect_pct = -1, .low_pct = -1.5, .high_pct = -0.5};
    g_assert_cmpint(stats_verdict(&small, 0.001, 2), ==, VERDICT_EQUIVALENT);
    g_assert_cmpint(stats_verdict(&small, 0.001, 1), ==, VERDICT_SLOWER);
    g_assert_cmpint(stats_verdict(&small, 0.05, 1), ==, VERDICT_INCONCLUSIVE);
}

TEST(stats, a_family_is_corrected_turned_and_withheld)
{
    const Estimate gain = {{6, 0.1, 0.01}, 10.5, 9, 12, .p = 0.0001};
    const Estimate weak_gain = {{6, 0.05, 0.04}, 5, 1, 10, .p = 0.03};
    FamilyTest family[] = {
        {.estimate = gain},
        {.estimate = gain, .lower_is_better = true, .allowed = ALLOW_ONLY_SLOWER},
        {.estimate = gain, .allowed = ALLOW_ONLY_SLOWER, .wants_rounds_needed = true},
        {.estimate = weak_gain, .wants_rounds_needed = true},
        {.estimate = weak_gain, .allowed = ALLOW_NO_VERDICT},
    };
    stats_judge(family, G_N_ELEMENTS(family), 2);
    g_assert_cmpint(family[0].verdict, ==, VERDICT_FASTER);
    g_assert_cmpint(family[1].verdict, ==, VERDICT_SLOWER);
    g_assert_cmpint(family[2].verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_true(family[2].is_withheld && family[2].rounds_needed == 0);
    g_assert_cmpfloat_with_epsilon(family[3].p_adjusted, 0.06, 1e-12);
    g_assert_true(family[3].doubt == DOUBT_MANY_TESTS && family[3].rounds_needed > 6);
    g_assert_true(family[4].is_withheld && family[4].doubt == DOUBT_NONE);
}

static double simulated_chance_of_verdict(Moments truth, int rounds, double margin_pct)
{
    const int campaigns = 2000;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    g_autofree double *logs = g_new(double, rounds);
    int verdicts = 0;
    for (int campaign = 0; campaign < campaigns; campaign++) {
        for (int round = 0; round < rounds; round++)
            logs[round] = truth.mean + gsl_ran_gaussian(random, truth.deviation);
        const Estimate estimate = stats_estimate(logs, rounds);
        verdicts += stats_verdict(&estimate, estimate.p, margin_pct) != VERDICT_INCONCLUSIVE;
    }
    gsl_rng_free(random);
    return (double)verdicts / campaigns;
}

TEST(stats, rounds_needed_give_a_verdict_four_times_in_five)
{
    const Moments truths[] = {{4, 0.03, 0.05}, {4, 0, 0.04}, {3, -0.01, 0.05}};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++) {
        const int rounds = stats_rounds_needed(&(Estimate){.log_ratios = truths[i]}, 2, 1);
        g_assert_cmpfloat_with_epsilon(simulated_chance_of_verdict(truths[i], rounds, 2), 0.8,
                                       0.05);
    }
}

TEST(stats, rounds_needed_exceed_n_or_do_not_exist)
{
    g_assert_cmpint(stats_rounds_needed(&(Estimate){.log_ratios = {6, 1, 0.01}}, 2, 1), ==, 8);
    g_assert_cmpint(stats_rounds_needed(&(Estimate){.log_ratios = {6, 0, 0.01}}, 0, 1), ==, 0);
}
