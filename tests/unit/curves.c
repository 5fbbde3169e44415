/* Tests how a list of rates, and a rate that a level sets, are judged and shown. */
#include "suite.h"

#include "analysis/look.h"
#include "base/text.h"
#include "html/html.h"
#include "report/answer.h"
#include "report/report.h"
#include "sample_campaign.h"

#define ROUNDS 6
#define SECONDS 10
#define WEAK "4k/mmap"
#define STRONG "2m/mmap"
#define assert_has(text, words) g_assert_nonnull(strstr(text, words))

static const double wobble[ROUNDS] = {1.002, 0.998, 1.001, 0.999, 1.003, 0.997};

/* A server that is offered more than its capacity builds a backlog all through the run. */
static void add_run(TrialRecord *trial, const char *workload, double rate, double capacity)
{
    const double tps = MIN(rate, capacity);
    const double noise = streq(trial->variant, STRONG) ? wobble[trial->round - 1] : 1;
    const double backlog_ms = 1000 * SECONDS * (1 - tps / rate) / 2;
    MeasurementRecord *run = sample_measurement(trial, 1, tps);
    g_free(run->workload);
    run->workload = g_strdup(workload);
    metrics_add(run->metrics, METRIC_TRANSACTIONS, tps * SECONDS);
    metrics_add(run->metrics, METRIC_LATENCY, (3000 / capacity + backlog_ms) * noise);
}

static TrialRecord *add_empty_trial(CampaignRecord *campaign, const char *variant, int round)
{
    TrialRecord *trial = sample_trial(campaign, variant, round, 1);
    const BootRecord *boot = trial->boots->pdata[0];
    g_ptr_array_set_size(((StartRecord *)boot->starts->pdata[0])->measurements, 0);
    return trial;
}

/* The capacities are 1500 and 3000 tps. The rates are listed out of order. */
static CampaignRecord *curve_campaign(void)
{
    static const double rates[] = {2000, 1000, 4000};
    CampaignRecord *campaign = sample_campaign(ROUNDS, WEAK, STRONG, NULL);
    campaign->design = DESIGN_SEQUENTIAL;
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        WorkloadRecord *workload = record_add_workload(campaign);
        workload->name = g_strdup_printf("read@%g", rates[i]);
        workload->rate = rates[i];
        pairs_set(workload->conditions, CONDITION_CURVE, "read");
    }
    for (int round = 1; round <= ROUNDS; round++) {
        FOR_EACH (const VariantRecord, variant, campaign->variants) {
            TrialRecord *trial = add_empty_trial(campaign, variant->name, round);
            FOR_EACH (const WorkloadRecord, workload, campaign->workloads)
                add_run(trial, workload->name, workload->rate,
                        streq(variant->name, WEAK) ? 1500 : 3000);
        }
    }
    return campaign;
}

static const Comparison *effect_at(const Results *results, double rate)
{
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (effect->rate == rate)
            return effect;
    g_assert_not_reached();
}

TEST(curves, each_rate_has_its_own_verdict_and_saturation_ends_the_campaign)
{
    g_autoptr(CampaignRecord) campaign = curve_campaign();
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpint(effect_at(results, 1000)->verdict, ==, VERDICT_FASTER);
    g_assert_cmpfloat_with_epsilon(effect_at(results, 1000)->estimate.effect_pct, -50, 0.1);
    g_assert_cmpint(effect_at(results, 2000)->verdict, ==, VERDICT_FASTER);
    g_assert_cmpint(effect_at(results, 4000)->verdict, ==, VERDICT_INCONCLUSIVE);
    assert_has(effect_at(results, 4000)->reason, "could not hold the rate of 4000 tps");

    g_auto(Look) look = campaign_look(campaign);
    g_assert_true(look.is_settled && look.has_verdict);
}

TEST(curves, the_answer_quotes_no_backlog_and_says_what_each_variant_held)
{
    g_autoptr(CampaignRecord) campaign = curve_campaign();
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *answer = headline_text(results);
    assert_has(answer, "2m is 50.0% lower in mean latency than 4k on read@1000");
    assert_has(answer, WEAK " held 1000 tps but not 2000; " STRONG " held 2000 tps but not 4000");
    g_assert_null(strstr(answer, "The requested rate was not held"));
}

TEST(curves, every_format_shows_the_rates_and_the_saturation)
{
    g_autoptr(CampaignRecord) campaign = curve_campaign();
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *text = report_text(results);
    g_test_message("%s", text);
    g_assert_true(g_regex_match_simple(STRONG " +1000 +1000 +held +1.00+ +-50.0% +\\S+\n"
                                              " +2000 +2000 +held +1.00+ +\\S+\n"
                                              " +4000 +3000 +saturated +1251 +withheld",
                                       text, 0, 0));
    assert_has(text, "read: scale 10; 1 client; limited to 2000, 1000, 4000 tps");

    g_autofree char *html = report_html(results, NULL);
    g_auto(GStrv) rings = g_strsplit(html, "<circle class='ring' cx", -1);
    g_assert_cmpuint(g_strv_length(rings) - 1, ==, 3);

    g_autofree char *csv = report_csv(results);
    assert_has(csv, ",rate\n");
    assert_has(csv, ",4000\n");

    g_autoptr(json_t) document = report_json(results);
    const json_t *weak = json_array_get(json_object_get(document, "curves"), 0);
    g_assert_cmpfloat(json_number_value(json_object_get(weak, "held_up_to")), ==, 1000);
    g_assert_cmpfloat(json_number_value(json_object_get(weak, "saturated_at")), ==, 2000);
    const json_t *last = json_array_get(json_object_get(weak, "points"), 2);
    g_assert_cmpfloat(json_number_value(json_object_get(last, "rate")), ==, 4000);
    g_assert_true(json_is_false(json_object_get(last, "held_rate")));
}

TEST(curves, a_variant_is_held_to_the_rate_of_its_own_level)
{
    static const double rates[] = {500, 4000};
    g_autoptr(CampaignRecord) campaign = sample_campaign(ROUNDS, WEAK, STRONG, NULL);
    WorkloadRecord *workload = record_add_workload(campaign);
    workload->name = g_strdup("read");
    workload->rate = 4000;
    pairs_set(workload->conditions, CONDITION_VARIED, "rate");
    for (unsigned i = 0; i < G_N_ELEMENTS(rates); i++) {
        const VariantRecord *variant = campaign->variants->pdata[i];
        pairs_set(variant->settings, "workloads.read.rate", format_number(rates[i]).text);
        for (int round = 1; round <= ROUNDS; round++)
            add_run(add_empty_trial(campaign, variant->name, round), "read", rates[i], 3000);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Comparison *effect = effect_at(results, 0);
    g_assert_cmpstr(effect->fault.text, ==,
                    STRONG " could not hold the rate of 4000 tps, and gave 3000.0");
    g_assert_cmpint(effect->verdict, ==, VERDICT_SLOWER);
}
