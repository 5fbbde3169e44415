/* Tests the way from figures to what a reader or a CI job is told. */
#include "suite.h"

#include "analysis/gate.h"
#include "base/text.h"
#include "report/answer.h"
#include "sample_campaign.h"

#define ROUNDS 4
#define RATIOS(...) ((const double[ROUNDS]){__VA_ARGS__})
#define assert_has(text, words) g_assert_nonnull(strstr(text, words))

static void add_variant_trials(CampaignRecord *campaign, const char *variant, const double *ratios)
{
    for (int round = 1; round <= ROUNDS; round++) {
        const double tps = 1000 * ratios[round - 1];
        const TrialRecord *trial = sample_trial(campaign, variant, round, tps);
        GPtrArray *metrics = sample_first_measurement(trial)->metrics;
        metrics_add(metrics, METRIC_LATENCY, 1000 / tps);
        metrics_add(metrics, METRIC_TRANSACTIONS, 10 * tps);
        metrics_add(metrics, METRIC_FAULTS_PER_TX, ratios[round - 1] > 1.1 ? 0 : 3);
    }
}

static CampaignRecord *pair_campaign(const double *ratios)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, "4k/mmap", "2m/mmap", NULL);
    add_variant_trials(campaign, "4k/mmap", RATIOS(1, 1, 1, 1));
    add_variant_trials(campaign, "2m/mmap", ratios);
    return campaign;
}

static CampaignRecord *crossed_campaign(const double *huge_mmap, const double *huge_sysv)
{
    CampaignRecord *campaign =
        sample_campaign(ROUNDS, "4k/mmap", "4k/sysv", "2m/mmap", "2m/sysv", NULL);
    add_variant_trials(campaign, "4k/mmap", RATIOS(1, 1, 1, 1));
    add_variant_trials(campaign, "4k/sysv", RATIOS(1, 1, 1, 1));
    add_variant_trials(campaign, "2m/mmap", huge_mmap);
    add_variant_trials(campaign, "2m/sysv", huge_sysv);
    return campaign;
}

/* The next two functions free the campaign. */
static char *answer_of(CampaignRecord *taken, const char *metric)
{
    g_autoptr(CampaignRecord) campaign = taken;
    g_autoptr(Results) results = results_of_metric(campaign, NULL, metric, NULL);
    g_autoptr(Answer) answer = answer_new(results);
    g_autofree char *findings = strings_join(answer->findings, "\n");
    g_autofree char *notes = strings_join(answer->notes, "\n");
    char *text = g_strjoin("\n", answer->summary, findings, notes, NULL);
    g_test_message("%s", text);
    g_assert_false(g_regex_match_simple("\\b(nan|inf|null)\\b", text, G_REGEX_CASELESS, 0));
    return text;
}

static GateOutcome gate_of(CampaignRecord *taken, const char *metric)
{
    g_autoptr(CampaignRecord) campaign = taken;
    g_autoptr(Results) results = results_of_metric(campaign, NULL, metric, NULL);
    return results_gate(results).outcome;
}

/* The expected values are from SciPy 1.10.1: ttest_1samp of each round's contrast of the
 * logarithms. */
TEST(verdicts, a_crossed_campaign_agrees_with_scipy)
{
    const char *names[] = {"4k/mmap", "4k/sysv", "2m/mmap", "2m/sysv"};
    const double tps[ROUNDS][4] = {{1000, 985, 1062, 991},
                                   {1021, 1003, 1075, 1018},
                                   {968, 971, 1040, 962},
                                   {994, 969, 1049, 990}};
    g_autoptr(CampaignRecord) campaign =
        sample_campaign(ROUNDS, names[0], names[1], names[2], names[3], NULL);
    for (int i = 0; i < 4 * ROUNDS; i++)
        sample_trial(campaign, names[i % 4], i / 4 + 1, tps[i / 4][i % 4]);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);

    const Comparison *pages = results->factor_effects->pdata[0];
    g_assert_cmpfloat_with_epsilon(pages->estimate.effect_pct, 3.436956, 1e-6);
    g_assert_cmpfloat_with_epsilon(pages->estimate.low_pct, 2.988932, 1e-6);
    g_assert_cmpfloat_with_epsilon(pages->estimate.high_pct, 3.886929, 1e-6);
    g_assert_cmpfloat_with_epsilon(pages->estimate.p, 0.00014417915, 1e-10);
    /* Holm: twice the p of shm, which is the smaller. */
    g_assert_cmpfloat_with_epsilon(pages->p_adjusted, 2 * 0.00012359807, 1e-10);
    g_assert_cmpuint(results->interactions->len, ==, 1);
    const Interaction *interaction = results->interactions->pdata[0];
    g_assert_cmpfloat_with_epsilon(interaction->difference.effect_pct, -4.977971, 1e-6);
    g_assert_cmpfloat_with_epsilon(interaction->p_adjusted, 0.019036056, 1e-8);
}

TEST(verdicts, say_where_factors_interact)
{
    const double *gain = RATIOS(1.1, 1.102, 1.098, 1.1);
    g_autofree char *alike = answer_of(crossed_campaign(gain, RATIOS(1.1, 1.1, 1.1, 1.1)), NULL);
    g_assert_true(g_str_has_prefix(alike, "The factor pages matters: 2m is 10.0% faster than 4k."));
    assert_has(alike, "pages, averaged over both levels of shm: ");
    g_assert_null(strstr(alike, "interact"));

    const double *loss = RATIOS(0.91, 0.908, 0.909, 0.91);
    g_autofree char *opposed = answer_of(crossed_campaign(gain, loss), NULL);
    assert_has(opposed, "2m against 4k is +10.0% with mmap, but -9.1% with sysv");
    g_assert_null(strstr(opposed, "No difference"));
}

TEST(verdicts, explain_an_interval_that_excludes_zero)
{
    const double *ratios = RATIOS(1.05, 1.02, 1.08, 1.03);
    g_autofree char *alone = answer_of(pair_campaign(ratios), NULL);
    g_assert_null(strstr(alone, "exclude zero"));
    g_autofree char *among_two = answer_of(crossed_campaign(ratios, ratios), NULL);
    assert_has(among_two, "2m looks faster than 4k (+0.4% to +8.7%), but that may be chance");
    assert_has(among_two, "exclude zero and still be inconclusive");
}

TEST(verdicts, an_open_answer_says_what_it_would_take)
{
    g_autofree char *text = answer_of(pair_campaign(RATIOS(1.05, 0.97, 1.08, 1)), NULL);
    g_assert_true(g_regex_match_simple(
        "^No answer yet.* about \\d+ more rounds \\([\\d.]+ hours\\)", text, 0, 0));
    g_autofree char *wild = answer_of(pair_campaign(RATIOS(30, 0.1, 20, 0.05)), NULL);
    assert_has(wild, "differ too much to bound the effect");
}

TEST(verdicts, identical_values_get_a_sentence)
{
    g_autofree char *text = answer_of(pair_campaign(RATIOS(1, 1, 1, 1)), NULL);
    assert_has(text, "2m is equivalent to 4k, within 2% (the same in every round)");
}

TEST(verdicts, any_metric_is_compared_in_its_own_direction)
{
    const double *ratios = RATIOS(1.25, 1.26, 1.24, 1.25);
    g_autofree char *latency = answer_of(pair_campaign(ratios), METRIC_LATENCY);
    assert_has(latency, "2m is 20.0% lower in mean latency than 4k");
    g_autofree char *count = answer_of(pair_campaign(ratios), METRIC_TRANSACTIONS);
    assert_has(count, "2m is 25.0% higher in transactions than 4k");
    g_autofree char *absent = answer_of(pair_campaign(ratios), METRIC_TLB_MISSES_PER_TX);
    assert_has(absent, "not available");
    g_autofree char *zero = answer_of(pair_campaign(RATIOS(1, 1, 1, 2)), METRIC_FAULTS_PER_TX);
    assert_has(zero, "is 0 in some trials");
}

TEST(verdicts, the_gate_passes_only_where_a_slowdown_is_ruled_out)
{
    const struct {
        double ratios[ROUNDS];
        GateOutcome outcome;
    } cases[] = {
        {{1.2, 1.21, 1.19, 1.2}, GATE_PASSED},
        {{0.99, 0.991, 0.989, 0.99}, GATE_PASSED}, /* surely slower, but within the margin */
        {{1.05, 1, 1.04, 1.02}, GATE_PASSED},      /* inconclusive, but no worse than -2% */
        {{1.1, 0.9, 1.1, 0.95}, GATE_NOT_RULED_OUT},
        {{0.9, 0.91, 0.89, 0.9}, GATE_SLOWER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(gate_of(pair_campaign(cases[i].ratios), NULL), ==, cases[i].outcome);
        g_assert_cmpint(gate_of(pair_campaign(cases[i].ratios), METRIC_LATENCY), ==,
                        cases[i].outcome);
    }
}

TEST(verdicts, the_gate_never_passes_for_lack_of_figures)
{
    g_assert_cmpint(gate_of(sample_campaign(2, "4k/mmap", NULL), NULL), ==, GATE_NOT_RULED_OUT);
    g_assert_cmpint(gate_of(pair_campaign(RATIOS(1, 1, 1, 1)), METRIC_TLB_MISSES_PER_TX), ==,
                    GATE_NOT_RULED_OUT);
}

TEST(verdicts, the_gate_sees_a_slowdown_that_an_average_hides)
{
    CampaignRecord *campaign =
        crossed_campaign(RATIOS(1.1, 1.102, 1.098, 1.1), RATIOS(0.91, 0.908, 0.909, 0.91));
    g_assert_cmpint(gate_of(campaign, NULL), ==, GATE_SLOWER);
}

TEST(verdicts, the_gate_judges_only_against_the_baseline)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, "4k/mmap", "2m/mmap", "1g/mmap", NULL);
    add_variant_trials(campaign, "4k/mmap", RATIOS(1, 1, 1, 1));
    add_variant_trials(campaign, "2m/mmap", RATIOS(1.2, 1.21, 1.19, 1.2));
    add_variant_trials(campaign, "1g/mmap", RATIOS(1.1, 1.11, 1.1, 1.09));
    g_assert_cmpint(gate_of(campaign, NULL), ==, GATE_PASSED);
}
