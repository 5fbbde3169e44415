#include "suite.h"

#include <math.h>

#include "analysis/results.h"
#include "base/text.h"
#include "html/html.h"
#include "probe/machine_facts.h"
#include "report/report.h"
#include "sample_campaign.h"
#include "stats/stats.h"

static TrialRecord *trial_on(CampaignRecord *campaign, const char *machine, const char *variant,
                             int round, double tps)
{
    TrialRecord *trial = sample_trial(campaign, variant, round, tps);
    g_free(trial->machine);
    trial->machine = g_strdup(machine);
    return trial;
}

/* Rounds 1 to 4 run on "one", where 2m gains 10%, and the next four on "two". */
static CampaignRecord *two_machines(double speed_of_two, double gain_on_two)
{
    CampaignRecord *campaign = sample_campaign(8, "4k/mmap", "2m/mmap", NULL);
    for (int round = 1; round <= 8; round++) {
        const bool on_one = round <= 4;
        const double tps = on_one ? 100 : 100 * speed_of_two;
        const double noise = round % 2 ? 1.01 : 1 / 1.01;
        trial_on(campaign, on_one ? "one" : "two", "4k/mmap", round, tps);
        trial_on(campaign, on_one ? "one" : "two", "2m/mmap", round,
                 tps * noise * (on_one ? 1.1 : gain_on_two));
    }
    return campaign;
}

static bool warns(const Results *results, const char *words)
{
    g_autofree char *all = strings_join(results->warnings, "\n");
    return strstr(all, words);
}

static const Estimate *headline(const Results *results)
{
    return &((const Comparison *)results->factor_effects->pdata[0])->estimate;
}

TEST(fleet, machines_that_agree_draw_no_warning)
{
    g_autoptr(CampaignRecord) campaign = two_machines(1, 1.1);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpuint(results->machines->len, ==, 2);
    g_assert_false(warns(results, "machines"));
}

TEST(fleet, a_faster_machine_is_no_effect)
{
    g_autoptr(CampaignRecord) campaign = two_machines(3, 1.1);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpfloat_with_epsilon(headline(results)->effect_pct, 10, 1e-9);
    g_assert_true(warns(results, "two was 200% faster than one"));
    g_assert_false(warns(results, "disagree"));
}

TEST(fleet, opposite_effects_are_shown_and_warned_of)
{
    g_autoptr(CampaignRecord) campaign = two_machines(1, 0.9);
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_true(
        warns(results, "disagree on 2m against 4k (read): -10.0% on two, but +10.0% on one"));
    g_autofree char *text = report_text(results);
    g_assert_true(g_regex_match_simple("\n  two +5-8 ", text, 0, 0));
    g_assert_true(g_regex_match_simple("\n  2m vs 4k +\\+10.0% +-10.0%\n", text, 0, 0));
    g_autofree char *html = report_html(results, "/nonexistent");
    g_assert_nonnull(strstr(html, "<th scope='row'>two</th><td class='text'>5-8</td>"));
}

TEST(fleet, no_host_is_given_as_the_image_of_all)
{
    for (const char *const *target = ARGV("vm", "host"); *target; target++) {
        g_autoptr(CampaignRecord) campaign = two_machines(1, 1.1);
        g_free(campaign->target);
        campaign->target = g_strdup(*target);
        VariantRecord *baseline = campaign->variants->pdata[0];
        g_free(baseline->system);
        baseline->system = g_strdup("first-system");
        g_autoptr(Results) results = results_new(campaign, NULL, NULL);
        g_autofree char *text = report_text(results);
        g_autofree char *html = report_html(results, "/nonexistent");
        g_assert_cmpint(strstr(text, "first-system") != NULL, ==, streq(*target, "vm"));
        g_assert_cmpint(strstr(html, "first-system") != NULL, ==, streq(*target, "vm"));
    }
}

TEST(fleet, unlike_hardware_is_named)
{
    g_autoptr(CampaignRecord) campaign = two_machines(1, 1.1);
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        const BootRecord *boot = trial->boots->pdata[0];
        pairs_set(boot->machine, MACHINE_CPU, trial->machine);
        pairs_set(boot->machine, MACHINE_ID, trial->machine);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_true(warns(results, "They differ in: cpu model. "));
}

TEST(fleet, a_round_that_started_afresh_counts_once_and_only_there)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "2m/mmap", "1g/mmap", NULL);
    trial_on(campaign, "one", "4k/mmap", 1, 1000);
    trial_on(campaign, "one", "2m/mmap", 1, 5000);
    trial_on(campaign, "two", "4k/mmap", 1, 100)->round_attempt = 2;
    g_autoptr(Results) midway = results_new(campaign, NULL, NULL);
    g_assert_cmpint(midway->good_trials, ==, 1);
    g_assert_cmpint(midway->missing_trials, ==, 2);

    trial_on(campaign, "two", "2m/mmap", 1, 110)->round_attempt = 2;
    trial_on(campaign, "two", "1g/mmap", 1, 120)->round_attempt = 2;
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpint(headline(results)->log_ratios.n, ==, 1);
    g_assert_cmpfloat_with_epsilon(headline(results)->effect_pct, 10, 1e-9);
    const VariantResult *baseline = results->variants->pdata[0];
    g_assert_cmpfloat(variant_summary(baseline, results->cells->pdata[0], results->metric)->mean,
                      ==, 100);
    g_assert_true(warns(results, "started afresh on another machine: round 1 on one."));
}

/* With two degrees of freedom between groups, p is (1 + 2F/d)^(-d/2). Here F is 3, and d is 6. */
TEST(fleet, the_analysis_of_variance_matches_its_closed_form)
{
    const Moments groups[] = {{3, 1, 1}, {0, NAN, NAN}, {3, 2, 1}, {3, 3, 1}};
    g_assert_cmpfloat_with_epsilon(groups_differ_p(groups, 4), 0.125, 1e-12);
    g_assert_true(isnan(groups_differ_p(groups, 2)));
    g_assert_true(isnan(groups_differ_p((const Moments[]){{1, 1, NAN}, {1, 9, NAN}}, 2)));
}
