#include "suite.h"

#include "stats/failure_rates.h"

typedef struct {
    double a[2]; /* failed, tried */
    double b[2];
    bool differ;
} Case;

static void assert_case(bool (*differ)(FailureCount, FailureCount), const Case *one)
{
    const FailureCount a = {.failed = one->a[0], .tried = one->a[1]};
    const FailureCount b = {.failed = one->b[0], .tried = one->b[1]};
    g_test_message("%g of %g against %g of %g", a.failed, a.tried, b.failed, b.tried);
    g_assert_cmpint(differ(a, b), ==, one->differ);
    g_assert_cmpint(differ(b, a), ==, one->differ);
}

TEST(failure_rates, of_transactions)
{
    const Case cases[] = {
        {{0, 1e6}, {0, 1e6}, false},    {{1, 1e6}, {0, 1e6}, false},
        {{30, 1e6}, {0, 1e6}, true},    {{2, 80}, {0, 80}, true},
        {{3, 80}, {1, 80}, false},      {{1e8, 1e9}, {1.01e8, 1e9}, false},
        {{3e8, 1e9}, {4e8, 1e9}, true}, {{50, 100}, {0, 0}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_case(failure_rates_differ, &cases[i]);
}

TEST(failure_rates, that_are_close_must_differ_from_run_to_run)
{
    const FailureCount steady[] = {{3e5, 1e6, {6, 0.3, 0.002}}, {3.3e5, 1e6, {6, 0.33, 0.002}}};
    g_assert_true(failure_rates_differ(steady[0], steady[1]));
    const FailureCount bursty[] = {{3e5, 1e6, {6, 0.3, 0.05}}, {3.3e5, 1e6, {6, 0.33, 0.05}}};
    g_assert_false(failure_rates_differ(bursty[0], bursty[1]));
}

TEST(failure_rates, of_whole_runs)
{
    const Case cases[] = {
        {{0, 6}, {0, 6}, false}, {{1, 101}, {0, 100}, true},  {{3, 9}, {3, 9}, false},
        {{6, 12}, {1, 7}, true}, {{5, 105}, {4, 104}, false}, {{1, 1}, {0, 0}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_case(failed_runs_differ, &cases[i]);
}

static bool misses(double rate, int runs, double tps, double seconds, double latency_ms)
{
    RateSample sample = {0};
    for (int run = 0; run < runs; run++)
        rate_add_run(&sample, tps, tps * seconds, 0, latency_ms);
    return rate_is_missed(&sample, rate);
}

TEST(rate, is_missed_only_beyond_the_schedules_own_noise)
{
    g_assert_true(misses(200, 4, 120, 2, 400));
    g_assert_true(misses(5000, 4, 4750, 60, 1500));
    g_assert_false(misses(200, 4, 199, 2, 5));
    g_assert_false(misses(3, 4, 2, 2, 400));
    g_assert_false(misses(200, 0, 0, 0, 0));
}

TEST(rate, is_not_missed_without_a_backlog)
{
    g_assert_false(misses(200, 20, 150, 10, 1));
}

TEST(rate, counts_failed_transactions_as_delivered)
{
    RateSample sample = {0};
    rate_add_run(&sample, 100, 1000, 1000, 2000);
    g_assert_false(rate_is_missed(&sample, 200));
}
