#include "suite.h"

#include "base/text.h"
#include "html/html.h"
#include "report/answer.h"
#include "report/figures.h"
#include "report/report.h"
#include "sample_campaign.h"

#define assert_has(text, words) g_assert_nonnull(strstr(text, words))

/* Every report is also held to 80 columns, and to showing no NaN. */
static char *text_of(const CampaignRecord *campaign)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    char *text = report_text(results);
    g_test_message("%s", text);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_false(g_regex_match_simple("\\b(nan|inf|null)\\b| $|\t", text,
                                        G_REGEX_CASELESS | G_REGEX_MULTILINE, 0));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_assert_cmpint(g_utf8_strlen(*line, -1), <=, 80);
    return text;
}

static void fail_trial(TrialRecord *trial, const char *reason)
{
    trial->status = TRIAL_FAILED;
    trial->reason = g_strdup(reason);
}

TEST(report, opens_with_the_answer)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(4, "4k/mmap", "2m/mmap", NULL);
    const double tps_2m[] = {105, 102, 108, 103};
    for (int round = 1; round <= 4; round++) {
        sample_trial(campaign, "4k/mmap", round, 99);
        sample_trial(campaign, "2m/mmap", round, tps_2m[round - 1]);
    }
    g_autofree char *text = text_of(campaign);
    g_autofree char *opening = g_strndup(text, strstr(text, "Factor effects") - text);
    assert_has(opening, "2m is 5.5% faster than 4k (+1.4% to +9.8%)");
    g_assert_true(g_regex_match_simple("2m/mmap +2 MB +mmap", text, 0, 0));
    g_assert_null(strstr(text, "labrun extend DIR"));
}

TEST(report, has_a_sentence_for_too_little_data)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "2m/mmap", NULL);
    g_autofree char *empty = text_of(campaign);
    assert_has(empty, "no good trial");

    sample_trial(campaign, "2m/mmap", 1, 110);
    g_autofree char *no_baseline = text_of(campaign);
    assert_has(no_baseline, "the baseline, 4k/mmap, has no good trial");
    assert_has(no_baseline, "no round has good trials of both 2m and 4k");

    sample_trial(campaign, "4k/mmap", 1, 100);
    g_autofree char *one_round = text_of(campaign);
    assert_has(one_round, "at least two good rounds");
}

TEST(report, keeps_a_failures_table_and_none_of_its_numbers)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", "2m/mmap", NULL);
    for (int round = 1; round <= 2; round++) {
        sample_trial(campaign, "4k/mmap", round, 100);
        fail_trial(sample_trial(campaign, "2m/mmap", round, 7654),
                   "no effect\n        expected  observed\n  page  2 MB      4 kB");
    }
    g_autofree char *text = text_of(campaign);
    assert_has(text, "2m/mmap failed in rounds 1, 2:");
    assert_has(text, "\n          expected  observed\n    page  2 MB      4 kB\n");
    g_assert_null(strstr(text, "7654"));

    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autoptr(json_t) document = report_json(results);
    const json_t *trial = json_array_get(json_object_get(document, "trials"), 1);
    const json_t *measurement = json_array_get(json_object_get(trial, "measurements"), 0);
    g_assert_true(json_is_null(json_object_get(measurement, "tps")));
    const json_t *effect = json_array_get(json_object_get(document, "factor_effects"), 0);
    g_assert_true(json_is_null(json_object_get(effect, "effect_pct")));
    g_assert_true(json_is_null(json_object_get(effect, "rounds_needed")));
}

TEST(report, fits_80_columns_whatever_the_names)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (int length = 1; length < 120; length += 7) {
        g_string_truncate(name, 0);
        for (int i = 0; i < length; i++)
            g_string_append(name, i % 2 ? "é" : "x");
        g_string_append(name, "/mmap");

        g_autoptr(CampaignRecord) campaign = sample_campaign(3, name->str, "2m/mmap", NULL);
        campaign->description = g_strdup(name->str);
        strings_add(campaign->warnings, "%s %s", name->str, name->str);
        g_autofree char *reason = g_strdup_printf("a\tb \xff\n%*s%s", length, "", name->str);
        fail_trial(sample_trial(campaign, name->str, 3, 1), reason);
        for (int round = 1; round <= 2; round++) {
            sample_trial(campaign, name->str, round, 100);
            sample_trial(campaign, "2m/mmap", round, round == 1 ? 1e7 : 1);
        }
        g_autofree char *text = text_of(campaign);
        assert_has(text, "withheld");
    }
}

TEST(report, other_metrics_have_every_variant_and_say_what_is_missing)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, NULL);
    for (int i = 0; i < 20; i++) {
        VariantRecord *variant = record_add_variant(campaign);
        variant->name = g_strdup_printf("v%d/mmap", i);
        const TrialRecord *trial = sample_trial(campaign, variant->name, 1, 100);
        if (i != 7)
            metrics_add(sample_first_measurement(trial)->metrics, METRIC_PAGE_TABLES, 7000 + i);
    }
    g_autofree char *text = text_of(campaign);
    const char *why = strstr(text, "\nOther metrics\n");
    for (int i = 0; i < 20; i++)
        assert_has(why, i == 7 ? "  -  " : format_integer(7000 + i).text);
    g_assert_true(g_regex_match_simple("Not available: .*TLB\\s+misses", why, G_REGEX_DOTALL, 0));
}

TEST(report, other_metrics_mark_a_mean_that_some_trials_lack)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(2, "4k/mmap", NULL);
    sample_trial(campaign, "4k/mmap", 1, 100);
    const TrialRecord *trial = sample_trial(campaign, "4k/mmap", 2, 100);
    metrics_add(sample_first_measurement(trial)->metrics, METRIC_LATENCY_P99, 55);
    g_autofree char *text = text_of(campaign);
    assert_has(text, " ~55\n");
    g_assert_null(strstr(text, "~100"));
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *html = report_html(results, NULL);
    assert_has(html, "<td>~55<");
}

TEST(report, only_the_text_leaves_metrics_out)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const TrialRecord *trial = sample_trial(campaign, "4k/mmap", 1, 100);
    metrics_add(sample_first_measurement(trial)->metrics, METRIC_SWITCHES_PER_TX, 55);
    g_autofree char *text = text_of(campaign);
    g_assert_null(strstr(text, "context switches"));
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *markdown = report_markdown(results);
    assert_has(markdown, "| context switches/tx | 55 |");
}

TEST(report, an_effect_is_the_ratio_of_the_means_beside_it)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(3, "4k/mmap", "2m/mmap", NULL);
    const double tps[][2] = {{10, 40}, {90, 10}};
    for (int round = 1; round <= 2; round++) {
        sample_trial(campaign, "4k/mmap", round, tps[round - 1][0]);
        sample_trial(campaign, "2m/mmap", round, tps[round - 1][1]);
    }
    g_autofree char *paired = text_of(campaign);
    g_assert_true(
        g_regex_match_simple("4k/mmap +30(.00)? .*\n  2m/mmap +20(.00)? .* -33.3%", paired, 0, 0));

    sample_trial(campaign, "4k/mmap", 3, 5000);
    g_autofree char *unpaired = text_of(campaign);
    g_assert_true(g_regex_match_simple("2m/mmap\\s+20(.00)? +30(.00)? .* -33.3%", unpaired, 0, 0));
}

/* 2m/mmap has these shares of the baseline's tps, with one client and with four. */
static char *summary_with_shares(double of_one, double of_four)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(4, "4k/mmap", "2m/mmap", NULL);
    for (int round = 1; round <= 4; round++) {
        const double tps = 100 + 0.1 * round;
        sample_measurement(sample_trial(campaign, "4k/mmap", round, 100), 4, 100);
        sample_measurement(sample_trial(campaign, "2m/mmap", round, tps * of_one), 4,
                           tps * of_four);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autoptr(Answer) answer = answer_new(results);
    return g_strdup(answer->summary);
}

TEST(report, the_answer_does_not_average_a_gain_and_a_loss_away)
{
    g_autofree char *cancelling = summary_with_shares(1.25, 0.8);
    g_assert_null(strstr(cancelling, "No difference"));
    assert_has(cancelling, "slower than 4k/mmap on read, scale 10, 4 clients");
    g_autofree char *winning = summary_with_shares(1.5, 0.9);
    assert_has(winning, "faster than 4k. ");
    assert_has(winning, "slower than 4k/mmap on read, scale 10, 4 clients");
    g_autofree char *plain = summary_with_shares(1.2, 1.1);
    g_assert_null(strstr(plain, "client count"));
}

TEST(report, figures_read_well)
{
    g_assert_cmpstr(format_interval(-99.9, 609206).text, ==, "too wide to say");
    g_assert_cmpstr(format_interval(12, 609206).text, ==, "+12.0% or more");
    g_assert_cmpstr(format_interval(1400, 1600).text, ==, "+1400% to +1600%");
    g_assert_cmpstr(format_hours(720).text, ==, "12 min");
    g_assert_cmpstr(format_hours(5400).text, ==, "1.5 hours");
    g_assert_cmpstr(format_figure(0.012345).text, ==, "0.0123");
    g_assert_cmpstr(format_figure(300123.4).text, ==, "300123");
    const MetricKind *hits = metric_kind(METRIC_BUFFER_HITS);
    g_assert_cmpstr(format_metric(hits, 99.97).text, ==, "99.970");
    g_assert_cmpstr(format_metric(hits, 99.99999999).text, ==, "99.999999");
    g_assert_cmpstr(format_metric(hits, 100).text, ==, "100");
}
