/* The figures of each script of a mix, and verdicts where pgbench skipped transactions. */
#include "suite.h"

#include <math.h>

#include "analysis/gate.h"
#include "sample_campaign.h"
#include "workload/pgbench.h"

#define ROUNDS 4
#define OLD "4k/mmap"
#define NEW "2m/mmap"

static const double wobble[ROUNDS] = {1.002, 0.998, 1.001, 0.999};

TEST(mixes, each_layout_of_a_script_is_read)
{
    const char *output = "SQL script 1: printed by a script\n - latency average = 9.000 ms\n"
                         "transaction type: multiple scripts\n"
                         "SQL script 1: a.sql\n"
                         " - 30 transactions (25.0% of total, tps = 7.500000)\n"
                         " - latency average = 2.250 ms\n"
                         "SQL script 2: b.sql\n"
                         " - 0 transactions (0.0% of total)\n"
                         "SQL script 3: c.sql\n"
                         " - 94 transactions (75.0% of total)\n"
                         " - number of transactions actually processed: 90 (tps = 22.500000)\n"
                         " - number of failed transactions: 4 (4.255%)\n"
                         " - latency average = 0.125 ms\n";
    const PgbenchScript first = pgbench_parse_part(output, 0);
    g_assert_true(first.tps == 7.5 && first.latency_ms == 2.25 && isnan(first.failed));
    g_assert_true(isnan(pgbench_parse_part(output, 1).latency_ms));
    const PgbenchScript last = pgbench_parse_part(output, 2);
    g_assert_true(last.tps == 22.5 && last.latency_ms == 0.125 && last.failed == 4);
    g_assert_true(isnan(pgbench_parse_part(output, 3).tps));
}

static void add_figure(CampaignRecord *campaign, const TrialRecord *trial, const char *metric,
                       double value)
{
    g_autofree char *name = script_metric_name("order", metric);
    MetricKind kind = *metric_kind(metric);
    kind.name = name;
    metric_list_add(campaign->metrics, &kind);
    metrics_add(sample_first_measurement(trial)->metrics, name, value);
}

static void add_script(CampaignRecord *campaign, const TrialRecord *trial, double latency_ms)
{
    add_figure(campaign, trial, METRIC_TPS, 10);
    add_figure(campaign, trial, METRIC_LATENCY, latency_ms);
    add_figure(campaign, trial, METRIC_FAILED, 0);
}

TEST(mixes, a_script_is_judged_without_changing_the_headline)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(ROUNDS, OLD, NEW, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        sample_trial(campaign, OLD, round, 1000);
        sample_trial(campaign, NEW, round, 1100 * wobble[round - 1]);
    }
    g_autoptr(Results) plain = results_new(campaign, NULL, NULL);
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        add_script(campaign, trial, streq(trial->variant, OLD) ? 4 : 6 * wobble[trial->round - 1]);
    g_autoptr(Results) mixed = results_new(campaign, NULL, NULL);

    g_assert_cmpuint(mixed->script_comparisons->len, ==, 1);
    const Comparison *script = mixed->script_comparisons->pdata[0];
    g_assert_cmpfloat_with_epsilon(script->estimate.effect_pct, 50, 0.01);
    g_assert_cmpint(script->verdict, ==, VERDICT_SLOWER);
    g_assert_cmpfloat(((const Comparison *)mixed->comparisons->pdata[0])->p_adjusted, ==,
                      ((const Comparison *)plain->comparisons->pdata[0])->p_adjusted);
    g_assert_cmpint(results_gate(mixed).outcome, ==, GATE_PASSED);
}

/* Ten seconds at a rate of 1000. */
static void add_limited_trial(CampaignRecord *campaign, const char *variant, int round,
                              double latency_ms, double skipped)
{
    const TrialRecord *trial = sample_trial(campaign, variant, round, (10000 - skipped) / 10);
    GPtrArray *metrics = sample_first_measurement(trial)->metrics;
    metrics_add(metrics, METRIC_LATENCY, latency_ms);
    metrics_add(metrics, METRIC_TRANSACTIONS, 10000 - skipped);
    metrics_add(metrics, METRIC_SKIPPED, skipped);
    metrics_add(metrics, METRIC_LATE_SHARE, latency_ms + skipped / 100);
}

/* The new variant's latency is always half of the old one's. */
static Verdict verdict_with_skips(double of_old, double of_new, const char *metric)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(ROUNDS, OLD, NEW, NULL);
    WorkloadRecord *workload = record_add_workload(campaign);
    workload->name = g_strdup("read");
    workload->rate = 1000;
    for (int round = 1; round <= ROUNDS; round++) {
        add_limited_trial(campaign, OLD, round, 2, of_old);
        add_limited_trial(campaign, NEW, round, wobble[round - 1], of_new);
    }
    g_autoptr(Results) results = results_of_metric(campaign, NULL, metric, NULL);
    return ((const Comparison *)results->factor_effects->pdata[0])->verdict;
}

TEST(mixes, skipping_transactions_wins_no_verdict)
{
    g_assert_cmpint(verdict_with_skips(0, 0, METRIC_LATENCY), ==, VERDICT_FASTER);
    g_assert_cmpint(verdict_with_skips(0, 3, METRIC_LATENCY), ==, VERDICT_FASTER);
    g_assert_cmpint(verdict_with_skips(0, 80, METRIC_LATENCY), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_with_skips(3000, 3100, METRIC_LATENCY), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_with_skips(900, 0, METRIC_LATENCY), ==, VERDICT_FASTER);
    g_assert_cmpint(verdict_with_skips(1000, 3000, METRIC_LATE_SHARE), ==, VERDICT_SLOWER);
}
