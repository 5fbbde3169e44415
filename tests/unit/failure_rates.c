#include "suite.h"

#include "stats/failures.h"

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
