/* Tests the confidence sequence, when a campaign may stop, and what its report then says. */
#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/gate.h"
#include "analysis/look.h"
#include "base/text.h"
#include "report/answer.h"
#include "report/report.h"
#include "sample_campaign.h"
#include "stats/sequence.h"

#define OLD "4k/mmap"
#define NEW "2m/mmap"
#define assert_has(text, words) g_assert_nonnull(strstr(text, words))
#define assert_lacks(text, words) g_assert_null(strstr(text, words))

static const Allowances sequential = {.is_sequential = true};

TEST(sequential, the_sequence_gives_its_reference_values)
{
    const struct {
        int n;
        double log_ratios[10];
        double critical, low_pct, high_pct, p;
    } cases[] = {
        {4, {.10, .12, .11, .09}, 5.275404, 7.352477, 14.918453, 0.00200833},
        {6, {.02, -.01, .03, 0, .015, .025}, 4.504034, -1.484291, 4.249912, 0.40121},
        {8, {.001, -.002, .0015, -.001, .0005, .002, -.0015, 0}, 4.179835, -0.207823, 0.220783, 1},
        {10,
         {-.05, -.03, -.06, -.02, -.04, -.07, -.01, -.05, -.04, -.03},
         4.006022,
         -6.117744,
         -1.672970,
         0.00235139},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const int n = cases[i].n;
        const Estimate estimate = stats_estimate_with(cases[i].log_ratios, n, sequential);
        g_assert_cmpfloat_with_epsilon(sequence_critical(sequence_boundary(0.05), n),
                                       cases[i].critical, 1e-6);
        g_assert_cmpfloat_with_epsilon(estimate.low_pct, cases[i].low_pct, 1e-6);
        g_assert_cmpfloat_with_epsilon(estimate.high_pct, cases[i].high_pct, 1e-6);
        g_assert_cmpfloat_with_epsilon(estimate.p, cases[i].p, 2e-5 * cases[i].p);
    }
    g_assert_cmpfloat(sequence_p(1e200, 5000), <, 1e-100);
}

TEST(sequential, a_comparison_without_rounds_still_counts_in_the_family)
{
    const double log_ratios[] = {.10, .12, .11, .09};
    FamilyTest family[] = {{.estimate = stats_estimate_with(log_ratios, 4, sequential)},
                           {.estimate = stats_estimate_with(log_ratios, 3, sequential)}};
    stats_judge(family, G_N_ELEMENTS(family), 2);
    g_assert_cmpfloat(family[0].p_adjusted, ==, 2 * family[0].estimate.p);
    g_assert_true(isnan(family[1].p_adjusted) && isnan(family[1].estimate.low_pct));
    g_assert_cmpint(family[1].verdict, ==, VERDICT_INCONCLUSIVE);
}

TEST(sequential, the_advised_rounds_give_a_verdict_four_times_in_five)
{
    const Estimate truth = {.log_ratios = {6, 0.03, 0.05}, .allowances = sequential};
    const int rounds = stats_rounds_needed(&truth, 2, 1);
    g_autofree double *log_ratios = g_new(double, rounds);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    int verdicts = 0;
    for (int campaign = 0; campaign < 2000; campaign++) {
        for (int i = 0; i < rounds; i++)
            log_ratios[i] = 0.03 + gsl_ran_gaussian(random, 0.05);
        const Estimate estimate = stats_estimate_with(log_ratios, rounds, sequential);
        verdicts += stats_verdict(&estimate, estimate.p, 2) != VERDICT_INCONCLUSIVE;
    }
    gsl_rng_free(random);
    g_assert_cmpfloat_with_epsilon(verdicts / 2000.0, 0.81, 0.04);
}

/* NEW beats OLD by `ratio`, give or take `wobble` in alternate rounds. */
static CampaignRecord *pair_of(CampaignDesign design, int rounds, double ratio, double wobble)
{
    CampaignRecord *campaign = sample_campaign(rounds, OLD, NEW, NULL);
    campaign->design = design;
    for (int round = 1; round <= rounds; round++) {
        sample_trial(campaign, OLD, round, 1000);
        sample_trial(campaign, NEW, round, 1000 * ratio * exp(round % 2 ? wobble : -wobble));
    }
    return campaign;
}

static bool is_settled(const CampaignRecord *campaign)
{
    g_auto(Look) look = campaign_look(campaign);
    return look.is_settled;
}

/* Returns the text report as one line. */
static char *text_of(const CampaignRecord *campaign)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *text = report_text(results);
    g_test_message("%s", text);
    g_assert_false(g_regex_match_simple("\\b(nan|inf|null)\\b", text, 0, 0));
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    return g_strjoinv(" ", words);
}

static json_t *json_of(const CampaignRecord *campaign)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    return report_json(results);
}

static void add_stage(CampaignRecord *campaign, StageRecord stage, StopRecord stop)
{
    record_add_stage(campaign, stage);
    g_ptr_array_add(campaign->stops, g_memdup2(&stop, sizeof stop));
    campaign_apply_stages(campaign);
}

TEST(sequential, there_is_no_verdict_before_round_four)
{
    g_autoptr(CampaignRecord) early = pair_of(DESIGN_SEQUENTIAL, 3, 2, 0.001);
    g_auto(Look) look = campaign_look(early);
    g_assert_false(look.is_settled || look.has_verdict);
    g_assert_cmpstr(look.widest, ==, "2m vs 4k");
    g_assert_cmpfloat_with_epsilon(look.estimate.effect_pct, 100, 0.1);
    g_assert_true(isnan(look.estimate.low_pct));
    g_autofree char *text = text_of(early);
    assert_has(text, "needs at least four good rounds");
    assert_has(text, "3 rounds cannot tell that from noise");
    g_autoptr(Results) results = results_new(early, NULL, NULL);
    g_assert_cmpuint(results->sizing.open->len, ==, 1);

    g_autoptr(CampaignRecord) enough = pair_of(DESIGN_SEQUENTIAL, 4, 2, 0.001);
    g_auto(Look) later = campaign_look(enough);
    g_assert_true(later.is_settled && later.has_verdict && !later.widest);
}

TEST(sequential, what_can_never_get_a_verdict_ends_the_campaign)
{
    for (int failing = 1; failing <= 2; failing++) {
        g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_SEQUENTIAL, 4, 1, 0.1);
        g_assert_false(is_settled(campaign));
        FOR_EACH (TrialRecord, trial, campaign->trials)
            if (failing == 2 || streq(trial->variant, NEW))
                trial->status = TRIAL_FAILED;
        g_auto(Look) look = campaign_look(campaign);
        g_assert_true(look.is_settled && !look.has_verdict);
    }
}

TEST(sequential, one_variant_gets_four_rounds)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(4, OLD, NULL);
    campaign->design = DESIGN_SEQUENTIAL;
    for (int round = 1; round <= 4; round++) {
        g_assert_false(is_settled(campaign));
        sample_trial(campaign, OLD, round, 1000 + round);
    }
    g_assert_true(is_settled(campaign));
}

TEST(sequential, a_failing_variant_does_not_end_the_comparison_of_the_others)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(4, OLD, NEW, "4k/sysv", "2m/sysv", NULL);
    campaign->design = DESIGN_SEQUENTIAL;
    for (int round = 1; round <= 4; round++) {
        sample_trial(campaign, OLD, round, 1000);
        sample_trial(campaign, NEW, round, round % 2 ? 1100 : 900);
        sample_trial(campaign, "4k/sysv", round, 1000 + round);
        sample_trial(campaign, "2m/sysv", round, 1000)->status = TRIAL_FAILED;
    }
    g_auto(Look) look = campaign_look(campaign);
    g_assert_cmpuint(look.open, ==, 1);
    g_assert_cmpstr(look.widest, ==, NEW " vs " OLD);
}

/* 2m gains 50% at 1 client. At 8 clients it gains nothing, which `wobble` can leave unknown. */
static bool diverging_cells_are_settled(double wobble)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_SEQUENTIAL, 6, 1.5, 0.001);
    FOR_EACH (TrialRecord, trial, campaign->trials) {
        const double noise = streq(trial->variant, NEW) ? wobble : 0;
        sample_measurement(trial, 8, 1000 * exp(trial->round % 2 ? noise : -noise));
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpuint(results->overview.differences, ==, 1);
    g_assert_cmpuint(results->divergences->len, ==, 1);
    return is_settled(campaign);
}

TEST(sequential, an_average_does_not_settle_cells_that_differ)
{
    g_assert_false(diverging_cells_are_settled(0.03));
    g_assert_true(diverging_cells_are_settled(0.002));
}

TEST(sequential, a_report_says_how_the_campaign_stopped)
{
    g_autoptr(CampaignRecord) small = pair_of(DESIGN_SEQUENTIAL, 20, 1.05, 0.04);
    add_stage(small, (StageRecord){1, 0, 1800}, (StopRecord){20, STOPPED_VERDICT});
    g_autofree char *text = text_of(small);
    assert_has(text, "stopped after 20 rounds, as soon as it had its verdicts");
    assert_has(text, "Stopping early overstates");
    assert_has(text, "with a budget of 30min");
    assert_lacks(text, "labrun extend DIR");
    g_autoptr(json_t) json = json_of(small);
    g_assert_cmpstr(json_string_value(json_object_get(json, "design")), ==, "sequential");
    g_assert_cmpstr(json_string_value(json_object_get(json, "stopped")), ==, "verdict");
    g_assert_true(json_is_null(json_object_get(json, "slice_ms")));

    g_autoptr(CampaignRecord) large = pair_of(DESIGN_SEQUENTIAL, 4, 2, 0.04);
    add_stage(large, (StageRecord){1, 0, 1800}, (StopRecord){4, STOPPED_VERDICT});
    g_autofree char *clear = text_of(large);
    assert_lacks(clear, "overstates");
}

TEST(sequential, an_extended_campaign_is_repeated_stage_by_stage)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 12, 1.03, 0.05);
    add_stage(campaign, (StageRecord){5, 8, 0}, (StopRecord){8, STOPPED_NONE});
    add_stage(campaign, (StageRecord){9, 0, 240}, (StopRecord){12, STOPPED_BUDGET});
    g_autofree char *text = text_of(campaign);
    assert_has(text, "stopped after 12 rounds, when its budget was spent");
    assert_has(text, "labrun extend DIR --budget ");
    assert_has(
        text,
        "--seed 0 --out again labrun extend again --rounds 4 labrun extend again --budget 4min");
}

TEST(sequential, a_fixed_campaign_is_advised_by_the_sequence)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 6, 1.03, 0.05);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *effect = results->factor_effects->pdata[0];
    g_assert_cmpint(effect->rounds_to_add + 6, >, 2 * effect->rounds_needed);

    results->folder = "my results";
    g_autoptr(Answer) answer = answer_new(results);
    const char *lead = "labrun extend 'my results' --budget ";
    g_assert_true(g_str_has_prefix(answer->extend, lead));
    double budget;
    g_assert_true(parse_duration(answer->extend + strlen(lead), &budget));
    g_assert_cmpfloat(budget, >, effect->rounds_to_add * 60);

    campaign->rounds = 8;
    g_autofree char *unfinished = text_of(campaign);
    assert_lacks(unfinished, "labrun extend DIR");
    assert_lacks(unfinished, "with `labrun extend`");
}

TEST(sequential, a_narrow_result_of_mirrored_rounds_is_no_verdict)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 10, 1.04, 0.05);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *effect = results->factor_effects->pdata[0];
    g_assert_true(effect->p_adjusted < 0.05 && effect->p_verdict > 0.05);
    g_autofree char *text = text_of(campaign);
    assert_has(text, "inconclusive*");
    assert_has(text, "neighbouring rounds may share their noise");

    FOR_EACH (TrialRecord, trial, campaign->trials)
        trial->slice_ms = 50;
    g_autofree char *sliced = text_of(campaign);
    assert_has(sliced, "2m is 4.0% faster than 4k");
    assert_has(sliced, "In each round, the variants took turns in slices of 50 ms");
}

static void set_binaries(CampaignRecord *campaign, const char *old, const char *new)
{
    campaign->margin_pct = 0.1;
    FOR_EACH (VariantRecord, variant, campaign->variants)
        pairs_set(variant->software, "postgres", streq(variant->name, OLD) ? old : new);
}

TEST(sequential, code_layout_is_not_called_an_effect)
{
    const struct {
        double ratio;
        const char *binary;
        const char *finding;
        GateOutcome gate;
    } cases[] = {
        {0.994, "a", "2m is 0.6% slower than 4k", GATE_SLOWER},
        {0.994, "b", "2m is equivalent to 4k, within 1%", GATE_PASSED},
        {0.99, "b", "but that may be code layout", GATE_NOT_RULED_OUT},
        {0.985, "b", "2m is 1.5% slower than 4k", GATE_SLOWER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_SEQUENTIAL, 8, cases[i].ratio, 0.001);
        set_binaries(campaign, "a", cases[i].binary);
        g_autofree char *text = text_of(campaign);
        assert_has(text, cases[i].finding);
        g_assert_cmpint(strstr(text, "Two builds of one source") != NULL, ==,
                        streq(cases[i].binary, "b"));
        g_autoptr(Results) results = results_new(campaign, NULL, NULL);
        g_assert_cmpint(results_gate(results).outcome, ==, cases[i].gate);
        g_assert_true(is_settled(campaign));
    }
}

TEST(sequential, builds_in_vms_are_told_apart_by_their_systems)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 8, 1.006, 0.001);
    campaign->margin_pct = 0.1;
    FOR_EACH (VariantRecord, variant, campaign->variants)
        variant->system_sha256 = g_strdup(variant->name);
    g_autofree char *of_images = text_of(campaign);
    assert_has(of_images, "2m is 0.6% faster than 4k");

    FOR_EACH (VariantRecord, variant, campaign->variants)
        pairs_set(variant->settings, "build.ref", variant->name);
    g_autofree char *of_builds = text_of(campaign);
    assert_has(of_builds, "2m is equivalent to 4k, within 1%");
}

/* Makes the campaign's own trials of a round its second attempt, and adds a first one. */
static TrialRecord *add_abandoned(CampaignRecord *campaign, const char *variant, int round,
                                  TrialStatus status, FailureCause cause)
{
    FOR_EACH (TrialRecord, trial, campaign->trials)
        if (trial->round == round && trial->status == TRIAL_OK)
            trial->round_attempt = 2;
    TrialRecord *trial = sample_trial(campaign, variant, round, 1);
    trial->status = status;
    trial->cause = cause;
    trial->slice_ms = 50;
    return trial;
}

TEST(sequential, failures_in_a_round_that_ran_again_count)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 4, 1.2, 0.001);
    add_abandoned(campaign, NEW, 1, TRIAL_FAILED, CAUSE_TIMEOUT);
    g_autofree char *once = text_of(campaign);
    assert_has(once, "2m is 20.0% faster than 4k");
    add_abandoned(campaign, NEW, 3, TRIAL_FAILED, CAUSE_TIMEOUT);
    g_autofree char *twice = text_of(campaign);
    assert_has(twice, "no verdict, since 2m failed in 2 of 6 attempts, and 4k in 0 of 4");
}

TEST(sequential, slices_that_distort_are_no_failure)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 4, 1.2, 0.001);
    FOR_EACH (TrialRecord, trial, campaign->trials)
        trial->slice_ms = trial->round < 3 ? 50 : 0;
    const char *reason = "The server wrote while it was idle.";
    add_abandoned(campaign, NEW, 3, TRIAL_INTERRUPTED, CAUSE_SLICES_DISTORT)->reason =
        g_strdup(reason);
    g_autofree char *text = text_of(campaign);
    assert_has(text, "2m is 20.0% faster than 4k");
    assert_has(text,
               "50 ms in 2 rounds, and off in the others. The server wrote while it was idle.");
    assert_lacks(text, "Failures");
    g_autoptr(json_t) json = json_of(campaign);
    g_assert_cmpstr(json_string_value(json_object_get(json, "slices_off")), ==, reason);
    g_assert_cmpint(json_integer_value(json_object_get(json, "slice_ms")), ==, 50);
}

TEST(sequential, a_report_says_once_why_slices_were_left_off)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 4, 1.03, 0.05);
    pairs_set(campaign->conditions, "slices_off", "The cache is cold.");
    g_autofree char *text = text_of(campaign);
    assert_has(text, "slices off. The cache is cold.");
    assert_lacks(text, "slices_off");
    assert_lacks(text, "--slice auto");
}

TEST(sequential, slices_are_not_advised_where_they_would_stay_off)
{
    g_autoptr(CampaignRecord) campaign = pair_of(DESIGN_FIXED, 4, 1.03, 0.05);
    g_autofree char *reading = text_of(campaign);
    assert_has(reading, "--slice auto");
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        sample_first_measurement(trial)->writes = true;
    g_autofree char *writing = text_of(campaign);
    assert_lacks(writing, "--slice auto");
}
