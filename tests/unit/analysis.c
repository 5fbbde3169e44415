#include "suite.h"

#include <math.h>

#include "analysis/results.h"
#include "base/text.h"
#include "sample_campaign.h"

#define assert_effect(comparison, percent)                                                         \
    g_assert_cmpfloat_with_epsilon((comparison)->estimate.effect_pct, percent, 1e-9)

static const Comparison *find(const GPtrArray *family, const char *subject, const char *baseline)
{
    FOR_EACH (const Comparison, comparison, family)
        if (streq(comparison->subject, subject) && streq(comparison->baseline, baseline))
            return comparison;
    g_assert_not_reached();
}

static bool warns(const Results *results, const char *words)
{
    g_autofree char *all = strings_join(results->warnings, "\n");
    return strstr(all, words);
}

/* 2m gains 21% with mmap and nothing with sysv, while the machine gets faster every round. */
static CampaignRecord *crossed_campaign(void)
{
    CampaignRecord *campaign = sample_campaign(2, "4k/mmap", "4k/sysv", "2m/mmap", "2m/sysv", NULL);
    for (int round = 1; round <= 2; round++) {
        sample_trial(campaign, "4k/mmap", round, 100 * round);
        sample_trial(campaign, "4k/sysv", round, 100 * round);
        sample_trial(campaign, "2m/mmap", round, 121 * round);
        sample_trial(campaign, "2m/sysv", round, 100 * round);
    }
    return campaign;
}

TEST(analysis, a_factor_effect_averages_over_the_other_factor)
{
    g_autoptr(CampaignRecord) campaign = crossed_campaign();
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *pages = find(results->factor_effects, "2m", "4k");
    assert_effect(pages, 10);
    g_assert_cmpint(pages->estimate.log_ratios.n, ==, 2);
    g_assert_cmpint(pages->verdict, ==, VERDICT_FASTER);
    assert_effect(find(results->comparisons, "2m/mmap", "4k/mmap"), 21);
    g_assert_cmpint(find(results->comparisons, "2m/sysv", "4k/mmap")->verdict, ==,
                    VERDICT_EQUIVALENT);
    g_assert_true(warns(results, "drifted up"));
    g_assert_cmpfloat(results->sizing.round_seconds, ==, 4 * 30);
}

TEST(analysis, the_results_hold_the_conclusions_that_reports_print)
{
    g_autoptr(CampaignRecord) campaign = crossed_campaign();
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *pages = find(results->factor_effects, "2m", "4k");
    g_assert_cmpuint(results->overview.all, ==, 2);
    g_assert_cmpuint(results->overview.differences, ==, 2);
    g_assert_null(results->overview.gravest_fault);
    g_assert_cmpuint(pages->averaged_over->len, ==, 1);
    g_assert_cmpuint(g_array_index(pages->averaged_over, FactorSize, 0).levels, ==, 2);
    g_assert_cmpuint(find(results->comparisons, "2m/mmap", "4k/mmap")->rank, ==, 0);

    const VariantResult *variant = results_variant(results, "2m/mmap");
    const Cell *cell = results->cells->pdata[0];
    g_assert_cmpint(variant_summary(variant, cell, cell->metric)->n, ==, 2);
    g_assert_true(isnan(variant_summary(variant, cell, metric_kind(METRIC_WAL))->mean));
}

TEST(analysis, any_variant_can_be_the_baseline)
{
    g_autoptr(CampaignRecord) campaign = crossed_campaign();
    g_autoptr(Results) results = results_new(campaign, "2m/mmap", NULL);
    assert_effect(find(results->factor_effects, "4k", "2m"), 100 / 1.1 - 100);
    assert_effect(find(results->comparisons, "4k/mmap", "2m/mmap"), 100 / 1.21 - 100);

    g_autoptr(GError) error = NULL;
    g_assert_null(results_new(campaign, "2m/mmpa", &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
}

TEST(analysis, a_failed_trial_gives_no_number)
{
    g_autoptr(CampaignRecord) campaign = crossed_campaign();
    ((TrialRecord *)campaign->trials->pdata[2])->status = TRIAL_FAILED; /* 2m/mmap, round 1 */
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);

    const Comparison *pages = find(results->factor_effects, "2m", "4k");
    assert_effect(pages, 100 * sqrt(1.1) - 100);
    g_assert_cmpint(pages->pairs_left_out, ==, 1);
    const Comparison *cell = find(results->comparisons, "2m/mmap", "4k/mmap");
    g_assert_cmpint(cell->estimate.log_ratios.n, ==, 1);
    g_assert_cmpint(cell->rounds_left_out, ==, 1);
    g_assert_cmpint(results->good_trials, ==, 7);
    g_assert_true(warns(results, "1 of 8 planned trials failed"));
    g_assert_true(warns(results, "left out"));
}

TEST(analysis, every_pair_of_levels_is_corrected_together)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(4, "4k/mmap", "2m/mmap", "1g/mmap", NULL);
    const double tps_2m[] = {105, 102, 108, 103};
    for (int round = 1; round <= 4; round++) {
        sample_trial(campaign, "4k/mmap", round, 100);
        sample_trial(campaign, "2m/mmap", round, tps_2m[round - 1]);
        sample_trial(campaign, "1g/mmap", round, round % 2 ? 90 : 110);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpuint(results->factor_effects->len, ==, 3);
    g_assert_cmpint(find(results->factor_effects, "1g", "2m")->rounds_needed, >, 4);

    const Comparison *effect = find(results->factor_effects, "2m", "4k");
    const Comparison *cell = find(results->comparisons, "2m/mmap", "4k/mmap");
    g_assert_cmpfloat_with_epsilon(effect->p_adjusted, 3 * effect->estimate.p, 1e-12);
    g_assert_cmpfloat_with_epsilon(cell->p_adjusted, 2 * effect->estimate.p, 1e-12);
    g_assert_cmpint(effect->doubt, ==, DOUBT_MANY_TESTS);
}

TEST(analysis, repeats_and_cells_never_raise_n)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "2m/mmap", NULL);
    sample_measurement(sample_trial(campaign, "4k/mmap", 1, 100), 4, 400);
    TrialRecord *trial = sample_trial(campaign, "2m/mmap", 1, 111);
    sample_measurement(trial, 1, 131);
    sample_measurement(trial, 4, 400);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *pages = find(results->factor_effects, "2m", "4k");
    assert_effect(pages, 10);
    g_assert_cmpint(pages->estimate.log_ratios.n, ==, 1);
}

TEST(analysis, pairs_share_a_machine_and_an_attempt)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(3, "4k/mmap", "2m/mmap", NULL);
    for (int round = 1; round <= 3; round++)
        sample_trial(campaign, "4k/mmap", round, 100);
    sample_trial(campaign, "2m/mmap", 1, 500)->round_attempt = 2;
    TrialRecord *elsewhere = sample_trial(campaign, "2m/mmap", 2, 500);
    g_free(elsewhere->machine);
    elsewhere->machine = g_strdup("two");
    sample_trial(campaign, "2m/mmap", 3, 500);
    sample_trial(campaign, "4k/mmap", 3, 200)->round_attempt = 2;
    sample_trial(campaign, "2m/mmap", 3, 210)->round_attempt = 2;

    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *pages = find(results->factor_effects, "2m", "4k");
    assert_effect(pages, 5);
    g_assert_cmpint(pages->rounds_left_out, ==, 2);
}

TEST(analysis, warns_of_what_limits_the_figures)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "2m/sysv", NULL);
    g_free(campaign->accelerator);
    campaign->accelerator = g_strdup("emulated");
    ((VariantRecord *)campaign->variants->pdata[0])->preloads_hugetlb = true;
    strings_add(campaign->warnings, "a stored one");
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_true(warns(results, "timings do not carry over to hardware"));
    g_assert_true(warns(results, "not stock PostgreSQL"));
    g_assert_true(warns(results, "2 of 2 planned trials have not finished"));
    g_assert_true(warns(results, "a stored one"));
}
