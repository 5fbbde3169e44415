/* Tests what can make a ratio mislead: a rate, failures, diverging cells, and many variants. */
#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/gate.h"
#include "base/text.h"
#include "report/answer.h"
#include "report/report.h"
#include "sample_campaign.h"

#define ROUNDS 4
#define OLD "4k/mmap"
#define NEW "2m/mmap"
#define assert_has(text, words) g_assert_nonnull(strstr(text, words))
#define assert_lacks(text, words) g_assert_null(strstr(text, words))

static const double wobble[ROUNDS] = {1.002, 0.998, 1.001, 0.999};

/* What a reader and a CI job are told. */
typedef struct {
    Results *results;
    Answer *answer;
    const Comparison *effect; /* the first factor effect */
    GateOutcome gate;
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    answer_free(outcome->answer);
    results_free(outcome->results);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static Outcome outcome_of(const CampaignRecord *campaign, const char *baseline)
{
    Results *results = results_new(campaign, baseline, NULL);
    Answer *answer = answer_new(results);
    g_test_message("%s", answer->summary);
    return (Outcome){results, answer, results->factor_effects->pdata[0],
                     results_gate(results).outcome};
}

/* A run of ten seconds. */
static void fill_run(MeasurementRecord *measurement, double latency_ms, double failed_share)
{
    const double completed = 10 * metrics_get(measurement->metrics, METRIC_TPS);
    metrics_add(measurement->metrics, METRIC_LATENCY, latency_ms);
    metrics_add(measurement->metrics, METRIC_TRANSACTIONS, completed);
    metrics_add(measurement->metrics, METRIC_FAILED,
                round(completed * failed_share / (1 - failed_share)));
}

typedef struct {
    double tps;
    double latency_ms;
    double failed_share;
} Side;

static CampaignRecord *campaign_of(Side old, Side new)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, OLD, NEW, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        const double noise = wobble[round - 1];
        fill_run(sample_first_measurement(sample_trial(campaign, OLD, round, old.tps)),
                 old.latency_ms, old.failed_share);
        fill_run(sample_first_measurement(sample_trial(campaign, NEW, round, new.tps *noise)),
                 new.latency_ms / noise, new.failed_share);
    }
    return campaign;
}

static CampaignRecord *plain_campaign(double ratio)
{
    return campaign_of((Side){1000, 1, 0}, (Side){1000 * ratio, 1 / ratio, 0});
}

static void describe_workload(CampaignRecord *campaign, const char *name, double rate,
                              const char *metric)
{
    WorkloadRecord *workload = record_add_workload(campaign);
    workload->name = g_strdup(name);
    workload->rate = rate;
    workload->metric = g_strdup(metric);
}

static TrialRecord *add_failure(CampaignRecord *campaign, const char *variant, int round,
                                FailureCause cause)
{
    TrialRecord *trial = sample_trial(campaign, variant, round, 1);
    trial->status = TRIAL_FAILED;
    trial->cause = cause;
    return trial;
}

TEST(judging, a_rate_is_judged_by_latency)
{
    g_autoptr(CampaignRecord) campaign = campaign_of((Side){500, 2, 0}, (Side){500, 6, 0});
    describe_workload(campaign, "read", 500, NULL);
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    assert_has(outcome.answer->summary, "2m is 200.0% higher in mean latency than 4k");
    assert_has(outcome.answer->summary, "The best variant is " OLD ".");
    g_assert_cmpint(outcome.effect->fault.kind, ==, FAULT_NONE);
    g_assert_cmpint(outcome.gate, ==, GATE_SLOWER);
}

TEST(judging, each_workload_has_its_own_metric)
{
    g_autoptr(CampaignRecord) campaign = plain_campaign(1.25);
    describe_workload(campaign, "read", 0, METRIC_TPS);
    describe_workload(campaign, "paced", 200, METRIC_LATENCY);
    FOR_EACH (TrialRecord, trial, campaign->trials) {
        MeasurementRecord *paced = sample_measurement(trial, 1, 200);
        g_free(paced->workload);
        paced->workload = g_strdup("paced");
        fill_run(paced, streq(trial->variant, NEW) ? 3 * wobble[trial->round - 1] : 2, 0);
    }
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    assert_has(outcome.answer->summary, "On read, the best variant is " NEW ".");
    assert_has(outcome.answer->summary, "On paced, the best variant is " OLD ".");
    g_assert_cmpint(outcome.gate, ==, GATE_SLOWER);
    g_autofree char *text = report_text(outcome.results);
    assert_has(text, "paced, scale 10, 1 client, by mean latency:");

    g_autoptr(json_t) document = report_json(outcome.results);
    g_assert_true(json_is_null(json_object_get(document, "metric")));
    const json_t *paced = json_array_get(json_object_get(document, "comparisons"), 1);
    g_assert_cmpstr(json_string_value(json_object_get(paced, "metric")), ==, METRIC_LATENCY);

    g_autoptr(Results) asked = results_of_metric(campaign, NULL, METRIC_TPS, NULL);
    g_assert_cmpstr(results_metric(asked, "paced")->name, ==, METRIC_TPS);
}

TEST(judging, a_variant_that_cannot_hold_the_rate_wins_nothing)
{
    g_autoptr(CampaignRecord) behind = campaign_of((Side){500, 2, 0}, (Side){300, 2000, 0});
    describe_workload(behind, "read", 500, NULL);
    g_auto(Outcome) loses = outcome_of(behind, NULL);
    assert_has(loses.answer->summary, NEW " could not hold the rate of 500 tps, and gave 300.0");
    g_assert_cmpint(loses.gate, ==, GATE_SLOWER);
    g_auto(Outcome) mends = outcome_of(behind, NEW);
    g_assert_cmpint(mends.effect->verdict, ==, VERDICT_FASTER);
    g_assert_cmpint(mends.gate, ==, GATE_PASSED);

    g_autoptr(CampaignRecord) both = campaign_of((Side){300, 2000, 0}, (Side){400, 1000, 0});
    describe_workload(both, "read", 500, NULL);
    g_auto(Outcome) neither = outcome_of(both, NULL);
    g_assert_cmpint(neither.effect->verdict, ==, VERDICT_INCONCLUSIVE);
    assert_has(neither.effect->reason, "could not hold");
    g_assert_cmpint(neither.gate, ==, GATE_NOT_RULED_OUT);
}

TEST(judging, trends_under_a_rate_are_of_latency)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(8, OLD, NULL);
    describe_workload(campaign, "read", 500, NULL);
    for (int round = 1; round <= 8; round++) {
        MeasurementRecord *run = sample_first_measurement(sample_trial(campaign, OLD, round, 500));
        fill_run(run, 10 + round, 0);
        for (int second = 1; second <= 10; second++)
            record_add_progress(run, (ProgressPoint){second, 500, 20 - second});
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *warnings = strings_join(results->warnings, "\n");
    assert_has(warnings, "Mean latency was still falling through the measurement");
    assert_has(warnings, "Mean latency drifted up");
}

TEST(judging, failing_transactions_win_nothing)
{
    g_autoptr(CampaignRecord) campaign = campaign_of((Side){100, 10, 0}, (Side){300, 2, 0.25});
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_true(g_str_has_prefix(outcome.answer->summary, "The variants differ in failures"));
    assert_lacks(outcome.answer->summary, "faster");
    assert_lacks(outcome.answer->summary, "best");
    g_assert_cmpint(outcome.effect->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpstr(outcome.effect->reason, ==,
                    NEW " failed 25% of its transactions, and " OLD " 0%");
    g_assert_cmpint(outcome.effect->rounds_needed, ==, 0);
    g_assert_cmpint(outcome.gate, ==, GATE_NOT_RULED_OUT);

    /* A sound variant is not called slower than a baseline that fails. */
    g_auto(Outcome) reversed = outcome_of(campaign, NEW);
    g_assert_cmpint(reversed.effect->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(reversed.gate, ==, GATE_NOT_RULED_OUT);
}

TEST(judging, only_slower_stands_against_a_failing_variant)
{
    g_autoptr(CampaignRecord) campaign = campaign_of((Side){100, 10, 0}, (Side){50, 10, 0.25});
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_true(g_str_has_prefix(outcome.answer->summary, "The variants differ in failures"));
    g_assert_null(outcome.effect->reason);
    g_assert_cmpint(outcome.gate, ==, GATE_SLOWER);
    g_auto(Outcome) reversed = outcome_of(campaign, NEW);
    g_assert_cmpint(reversed.effect->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(reversed.gate, ==, GATE_NOT_RULED_OUT);
}

TEST(judging, failures_that_are_alike_withhold_nothing)
{
    g_autoptr(CampaignRecord) campaign = campaign_of((Side){1e4, 1, 0.1}, (Side){1.2e4, 1, 0.103});
    add_failure(campaign, OLD, 1, CAUSE_SERVER_CRASH);
    add_failure(campaign, NEW, 3, CAUSE_SERVER_CRASH);
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_cmpint(outcome.effect->verdict, ==, VERDICT_FASTER);
    g_assert_cmpint(outcome.gate, ==, GATE_PASSED);
    assert_has(outcome.answer->summary, "2 attempts crashed");
    g_autofree char *notes = strings_join(outcome.answer->notes, "\n");
    assert_lacks(notes, "Every trial");
    assert_has(notes, "leave out 2 attempts and ");
}

TEST(judging, a_retry_does_not_undo_a_crash)
{
    const struct {
        FailureCause cause;
        int count;
        GateOutcome gate;
    } cases[] = {
        {CAUSE_SERVER_CRASH, 1, GATE_NOT_RULED_OUT},
        {CAUSE_TARGET_LOST, 1, GATE_NOT_RULED_OUT},
        {CAUSE_NO_BOOT, 1, GATE_PASSED},
        {CAUSE_TIMEOUT, 3, GATE_NOT_RULED_OUT},
        {CAUSE_CLIENT_LOST, 3, GATE_PASSED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(CampaignRecord) campaign = plain_campaign(1);
        for (int round = 1; round <= cases[i].count; round++)
            add_failure(campaign, NEW, round, cases[i].cause);
        g_auto(Outcome) outcome = outcome_of(campaign, NULL);
        const bool passes = cases[i].gate == GATE_PASSED;
        g_assert_cmpint(outcome.gate, ==, cases[i].gate);
        g_assert_cmpint(outcome.effect->verdict, ==,
                        passes ? VERDICT_EQUIVALENT : VERDICT_INCONCLUSIVE);
        g_assert_cmpint(g_str_has_prefix(outcome.answer->summary, "The variants differ"), ==,
                        !passes);
    }
}

TEST(judging, a_trial_that_failed_for_good_counts)
{
    g_autoptr(CampaignRecord) campaign = plain_campaign(1.2);
    TrialRecord *trial = campaign->trials->pdata[1];
    trial->status = TRIAL_FAILED;
    trial->cause = CAUSE_OTHER;
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_cmpstr(outcome.effect->reason, ==, "2m failed in 1 of 4 attempts, and 4k in 0 of 4");
}

TEST(judging, a_dead_machine_is_not_held_against_a_variant)
{
    for (FailureCause cause = CAUSE_SERVER_CRASH; cause <= CAUSE_TARGET_LOST; cause++) {
        g_autoptr(CampaignRecord) campaign = plain_campaign(1);
        FOR_EACH (TrialRecord, trial, campaign->trials) {
            trial->round_attempt = 2;
            g_free(trial->machine);
            trial->machine = g_strdup("two");
        }
        add_failure(campaign, NEW, 2, cause);
        g_auto(Outcome) outcome = outcome_of(campaign, NULL);
        g_assert_cmpint(outcome.gate, ==,
                        cause == CAUSE_TARGET_LOST ? GATE_PASSED : GATE_NOT_RULED_OUT);
    }
}

/* The new variant has `usual` times the old one's tps, but `ratios` of it in one more cell. */
static CampaignRecord *campaign_with_odd_cell(int cells, double usual, const double *ratios)
{
    CampaignRecord *campaign = plain_campaign(usual);
    FOR_EACH (TrialRecord, trial, campaign->trials) {
        const bool is_new = streq(trial->variant, NEW);
        for (int clients = 2; clients <= cells; clients++)
            sample_measurement(trial, clients, is_new ? 1000 * usual : 1000);
        sample_measurement(trial, 64, is_new ? 1000 * ratios[trial->round - 1] : 1000);
    }
    return campaign;
}

TEST(judging, a_gain_does_not_pay_for_a_loss)
{
    g_autoptr(CampaignRecord) campaign =
        campaign_with_odd_cell(1, 2.5, (const double[]){0.99, 0.7, 0.97, 0.68});
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_cmpint(outcome.effect->verdict, ==, VERDICT_FASTER);
    g_assert_true(g_str_has_prefix(outcome.answer->summary,
                                   "The effect depends on the scale or client count"));
    g_assert_cmpint(outcome.gate, ==, GATE_NOT_RULED_OUT);
    g_autofree char *advice = strings_join(outcome.answer->sizing, "\n");
    assert_has(advice, "read, scale 10, 64 clients: " NEW " against " OLD " needs about");
}

TEST(judging, many_cells_do_not_dilute_a_loss)
{
    g_autoptr(CampaignRecord) campaign =
        campaign_with_odd_cell(15, 1, (const double[]){0.96, 0.85, 0.97, 0.86});
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    g_assert_cmpint(outcome.effect->verdict, ==, VERDICT_EQUIVALENT);
    g_assert_true(g_str_has_prefix(outcome.answer->summary, "The averages may hide a loss"));
    g_assert_cmpint(outcome.gate, ==, GATE_NOT_RULED_OUT);
}

/* Few of the cells could rule out a slowdown of 2% by themselves. */
TEST(judging, like_variants_with_many_cells_pass)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    int passed = 0;
    for (int seed = 0; seed < 200; seed++) {
        g_autoptr(CampaignRecord) campaign = sample_campaign(6, OLD, NEW, NULL);
        for (int i = 0; i < 12; i++) {
            TrialRecord *trial = sample_trial(campaign, i % 2 ? NEW : OLD, 1 + i / 2, 1000);
            for (int clients = 2; clients <= 12; clients++)
                sample_measurement(trial, clients, 1000 * exp(gsl_ran_gaussian(random, 0.02)));
        }
        g_autoptr(Results) results = results_new(campaign, NULL, NULL);
        passed += results_gate(results).outcome == GATE_PASSED;
    }
    gsl_rng_free(random);
    g_test_message("%d of 200 passed", passed);
    g_assert_cmpint(passed, >=, 170);
}

TEST(judging, a_gain_on_one_machine_does_not_pay_for_a_loss_on_another)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(16, OLD, NEW, NULL);
    for (int i = 0; i < 32; i++) {
        const int round = 1 + i / 2;
        const double ratio = (round > 4 ? 1.3 : 0.9) * wobble[round % ROUNDS];
        TrialRecord *trial = sample_trial(campaign, i % 2 ? NEW : OLD, round, i % 2 ? ratio : 1);
        g_free(trial->machine);
        trial->machine = g_strdup(round > 4 ? "one" : "two");
    }
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    assert_has(outcome.answer->summary, "The machines disagree on 2m against 4k, which is -10.0%");
    g_assert_cmpint(outcome.gate, ==, GATE_NOT_RULED_OUT);
}

TEST(judging, the_best_variant_is_named_as_surely_as_it_is_known)
{
    const double thirds[][ROUNDS] = {{1.1, 1.101, 1.099, 1.1}, {1.25, 1.15, 1.22, 1.16}};
    for (size_t i = 0; i < G_N_ELEMENTS(thirds); i++) {
        g_autoptr(CampaignRecord) campaign = sample_campaign(ROUNDS, OLD, NEW, "1g/mmap", NULL);
        for (int round = 1; round <= ROUNDS; round++) {
            sample_trial(campaign, OLD, round, 100);
            sample_trial(campaign, NEW, round, 120 * wobble[round - 1]);
            sample_trial(campaign, "1g/mmap", round, 100 * thirds[i][round - 1]);
        }
        g_auto(Outcome) outcome = outcome_of(campaign, NULL);
        assert_has(outcome.answer->summary, "The largest difference is in pages: 2m is 20.0%");
        assert_has(outcome.answer->summary, i == 0 ? "The best variant is " NEW "."
                                                   : "but it is not shown to beat 1g/mmap.");
    }
}

static CampaignRecord *campaign_of_levels(int levels)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, NULL);
    for (int level = 0; level < levels; level++) {
        VariantRecord *variant = record_add_variant(campaign);
        variant->name = g_strdup_printf("v%d/mmap", level);
        pairs_set(variant->levels, "pages", variant->name);
        for (int round = 1; round <= ROUNDS; round++)
            sample_trial(campaign, variant->name, round, 100 + (round % 2 ? 4 : -4) * (level % 7));
    }
    return campaign;
}

TEST(judging, each_open_question_gets_its_advice)
{
    g_autoptr(CampaignRecord) campaign = campaign_of_levels(3);
    g_auto(Outcome) outcome = outcome_of(campaign, NULL);
    assert_has(outcome.answer->summary, "to settle the easiest");
    g_autofree char *advice = strings_join(outcome.answer->sizing, "\n");
    FOR_EACH (const Comparison, open, outcome.results->factor_effects) {
        g_autofree char *words =
            g_strdup_printf("%s against %s needs about %d more rounds", open->subject,
                            open->baseline, open->rounds_to_add);
        assert_has(advice, words);
    }
}

TEST(judging, only_a_huge_factor_loses_its_pairs)
{
    g_autoptr(CampaignRecord) ordinary = campaign_of_levels(32);
    g_auto(Outcome) all_pairs = outcome_of(ordinary, NULL);
    g_assert_cmpuint(all_pairs.results->factor_effects->len, ==, 32 * 31 / 2);

    g_autoptr(CampaignRecord) huge = campaign_of_levels(400);
    g_auto(Outcome) outcome = outcome_of(huge, NULL);
    g_assert_cmpuint(outcome.results->factor_effects->len, ==, 399);
    g_autofree char *text = report_text(outcome.results);
    assert_has(text, "The 400 levels of pages are compared only with v0/mmap.");
    assert_has(text, "These are the 50 most notable rows of 399.");
    g_assert_cmpuint(outcome.answer->findings->len + outcome.answer->sizing->len, <, 60);
}
