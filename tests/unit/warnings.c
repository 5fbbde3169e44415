#include "suite.h"

#include "analysis/results.h"
#include "base/text.h"
#include "sample_campaign.h"

#define ROUNDS 4

/* Noise of about 1%, with no trend, and the same in every run of the tests. */
static double wobble(unsigned index)
{
    static const double factors[] = {1.01, 0.99, 0.995, 1.012, 1, 0.988, 1.005};
    return factors[index % G_N_ELEMENTS(factors)];
}

static CampaignRecord *campaign_drifting(double share_per_trial)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, "4k/mmap", "2m/mmap", NULL);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        const bool huge = i % 4 == 1 || i % 4 == 2;
        sample_trial(campaign, huge ? "2m/mmap" : "4k/mmap", i / 2 + 1,
                     (huge ? 1500 : 1000) * wobble(i) * (1 + share_per_trial * i));
    }
    return campaign;
}

static MeasurementRecord *measurement_at(const CampaignRecord *campaign, unsigned index)
{
    return sample_first_measurement(campaign->trials->pdata[index]);
}

static void assert_warning(const CampaignRecord *campaign, const char *words)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *all = strings_join(results->warnings, "\n");
    g_test_message("%s", all);
    g_assert_cmpuint(results->warnings->len, ==, words ? 1 : 0);
    g_assert_nonnull(strstr(all, words ?: ""));
}

static void assert_quiet(const CampaignRecord *campaign)
{
    assert_warning(campaign, NULL);
}

/* Asserts no warning without the metric or at the first value, but one at the second value. */
static void assert_threshold(const char *metric, double harmless, double harmful, const char *words)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    assert_quiet(campaign);
    metrics_add(measurement_at(campaign, 0)->metrics, metric, harmless);
    assert_quiet(campaign);
    metrics_add(measurement_at(campaign, 1)->metrics, metric, harmful);
    assert_warning(campaign, words);
}

TEST(warnings, emulation)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    assert_quiet(campaign);
    g_free(campaign->accelerator);
    campaign->accelerator = g_strdup("emulated");
    assert_warning(campaign, "emulated");
}

TEST(warnings, failed_transactions)
{
    assert_threshold(METRIC_FAILED, 0, 1,
                     "Transactions failed in 1 of 8 measurements, with 2m/mmap.");
}

TEST(warnings, swapping)
{
    assert_threshold(METRIC_SWAPPED_IN, 0, 12, "swapped");
    assert_threshold(METRIC_SWAPPED_OUT, 0, 12, "swapped");
}

TEST(warnings, cpu_steal)
{
    assert_threshold(METRIC_CPU_STEAL, 0.5, 6, "CPU steal");
}

TEST(warnings, other_programs)
{
    assert_threshold(METRIC_CPU_OTHERS, 5, 60, "Other programs used");
}

TEST(warnings, pgbench_competing_for_cpus)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    const double busy_and_pgbench[][2] = {{50, 25}, {99, 3}, {99, 25}};
    for (unsigned i = 0; i < G_N_ELEMENTS(busy_and_pgbench); i++) {
        assert_quiet(campaign);
        GPtrArray *metrics = measurement_at(campaign, i)->metrics;
        metrics_add(metrics, METRIC_CPU_BUSY, busy_and_pgbench[i][0]);
        metrics_add(metrics, METRIC_CPU_PGBENCH, busy_and_pgbench[i][1]);
    }
    assert_warning(campaign, "pgbench competed");
}

TEST(warnings, pgbench_competing_for_pinned_cpus)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    const char *const client_cpus[] = {"2-3", "0-7", "0-1"};
    const double busy_pct[] = {99, 25, 25};
    for (unsigned i = 0; i < G_N_ELEMENTS(client_cpus); i++) {
        assert_quiet(campaign);
        MeasurementRecord *measurement = measurement_at(campaign, i);
        measurement->cpus = 8;
        measurement->server_cpus = g_strdup("0-1");
        measurement->client_cpus = g_strdup(client_cpus[i]);
        metrics_add(measurement->metrics, METRIC_CPU_BUSY, busy_pct[i]);
        metrics_add(measurement->metrics, METRIC_CPU_PGBENCH, busy_pct[i] / 4);
    }
    assert_warning(campaign, "pgbench competed with the server for busy CPUs in 1 of");
}

TEST(warnings, no_reboots)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    campaign->target = g_strdup("local");
    assert_warning(campaign, "There were no reboots");
}

/* Sets the fact in the variant's trials from index `first` on. A NULL variant means all. */
static void set_fact(CampaignRecord *campaign, unsigned first, const char *variant,
                     const char *name, const char *value)
{
    for (unsigned i = first; i < campaign->trials->len; i++) {
        const TrialRecord *trial = campaign->trials->pdata[i];
        if (!variant || streq(variant, trial->variant))
            pairs_set(((BootRecord *)trial->boots->pdata[0])->machine, name, value);
    }
}

TEST(warnings, machine_changes_but_not_with_the_variant)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    set_fact(campaign, 0, NULL, "governor", "performance");
    set_fact(campaign, 0, "2m/mmap", "mitigation_meltdown", "Vulnerable");
    assert_quiet(campaign);
    set_fact(campaign, 4, NULL, "governor", "powersave");
    assert_warning(campaign, "governor changed on one: from \"performance\" to \"powersave\", "
                             "first seen in round 3");

    for (unsigned i = 4; i < campaign->trials->len; i++)
        g_strlcpy(((TrialRecord *)campaign->trials->pdata[i])->machine, "two", sizeof "two");
    assert_warning(campaign, "The machines are not alike. They differ in: governor.");
}

static CampaignRecord *campaign_placed(double huge_pct_on_node_0)
{
    CampaignRecord *campaign = campaign_drifting(0);
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        const double share = streq(trial->variant, "2m/mmap") ? huge_pct_on_node_0 : 90;
        const NodeShare shares[] = {{0, share}, {1, 100 - share}};
        for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
            g_ptr_array_add(sample_first_measurement(trial)->placement,
                            g_memdup2(&shares[i], sizeof shares[i]));
    }
    return campaign;
}

TEST(warnings, segment_lies_elsewhere)
{
    g_autoptr(CampaignRecord) alike = campaign_placed(75);
    assert_quiet(alike);
    g_autoptr(CampaignRecord) apart = campaign_placed(50);
    assert_warning(apart, "4k/mmap (node 0: 90%, node 1: 10%) and 2m/mmap (node 0: 50%,");
    ((VariantRecord *)apart->variants->pdata[1])->numa = g_strdup("interleave");
    assert_quiet(apart);
}

TEST(warnings, small_backing)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    set_fact(campaign, 0, NULL, "backing", "transparent huge pages");
    assert_quiet(campaign);
    set_fact(campaign, 0, NULL, "backing", "4 kB pages");
    assert_warning(campaign, "larger pages of 2m/mmap:");

    /* The page size is then not under test. */
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        const BootRecord *boot = trial->boots->pdata[0];
        ((StartRecord *)boot->starts->pdata[0])->page_size_kb = 2048;
    }
    assert_quiet(campaign);
}

static void set_workload(CampaignRecord *campaign, const char *script, bool writes, int clients)
{
    for (unsigned i = 0; i < campaign->trials->len; i++) {
        MeasurementRecord *measurement = measurement_at(campaign, i);
        g_free(measurement->script);
        measurement->script = g_strdup(script);
        measurement->writes = writes;
        measurement->clients = clients;
    }
}

TEST(warnings, scale_below_clients)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0); /* at scale 10 */
    set_workload(campaign, "select-only", false, 11);
    assert_quiet(campaign);
    set_workload(campaign, "simple-update", true, 11);
    assert_quiet(campaign);
    set_workload(campaign, "tpcb-like", true, 10);
    assert_quiet(campaign);
    set_workload(campaign, "tpcb-like", true, 11);
    assert_warning(campaign, "scale below its number of clients in 8 of 8 measurements.");
}

TEST(warnings, writes_with_no_checkpoint)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    metrics_add(measurement_at(campaign, 0)->metrics, METRIC_CHECKPOINTS, 0);
    assert_quiet(campaign);
    set_workload(campaign, "tpcb-like", true, 1);
    assert_warning(campaign, "no checkpoint in 1 of 8");
    metrics_add(measurement_at(campaign, 0)->metrics, METRIC_CHECKPOINTS, 1);
    assert_quiet(campaign);
}

TEST(warnings, kernel_errors)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    assert_quiet(campaign);
    strings_add_all(measurement_at(campaign, 2)->kernel_errors, "soft lockup", "again", NULL);
    assert_warning(campaign, "2 errors while 2m/mmap was measured, first in round 2: soft lockup");
}

/* Gives the variant's runs 10 seconds over which tps changes by `change` of its mean. */
static CampaignRecord *campaign_with_progress(const char *variant, double change)
{
    CampaignRecord *campaign = campaign_drifting(0);
    unsigned index = 0;
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        MeasurementRecord *measurement = sample_first_measurement(trial);
        const double mean = metrics_get(measurement->metrics, METRIC_TPS);
        const double slope = !variant || streq(trial->variant, variant) ? change : 0;
        for (int second = 1; second <= 10; second++) {
            const double tps = mean * wobble(index++) * (1 + slope * (second - 5.5) / 9);
            record_add_progress(measurement, (ProgressPoint){second, tps, 1});
        }
    }
    return campaign;
}

TEST(warnings, a_trend_through_the_measurement)
{
    g_autoptr(CampaignRecord) steady = campaign_with_progress(NULL, 0.03);
    assert_quiet(steady);
    g_autoptr(CampaignRecord) rising = campaign_with_progress(NULL, 0.3);
    assert_warning(rising, "still rising through the measurement");
    assert_warning(rising, "30%");
    g_autoptr(CampaignRecord) one_falling = campaign_with_progress("2m/mmap", -0.15);
    assert_warning(one_falling, "(2m/mmap on read, scale 10, 1 client)");
    assert_warning(one_falling, "falling through the measurement");
}

TEST(warnings, one_warning_lists_every_place_of_a_trend)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "2m/mmap", NULL);
    FOR_EACH (const VariantRecord, variant, campaign->variants) {
        TrialRecord *trial = sample_trial(campaign, variant->name, 1, 100);
        sample_measurement(trial, 4, 100);
        const BootRecord *boot = trial->boots->pdata[0];
        const StartRecord *start = boot->starts->pdata[0];
        FOR_EACH (MeasurementRecord, measurement, start->measurements) {
            const int gain = measurement->clients == 1         ? 3
                             : streq(variant->name, "2m/mmap") ? 1
                                                               : 0;
            for (int second = 0; second <= 15; second++)
                record_add_progress(measurement,
                                    (ProgressPoint){second + 1, 90 + gain * second, 1});
        }
    }
    assert_warning(campaign, "by 15% to 45% of its mean (read, scale 10, 1 client; "
                             "2m/mmap on read, scale 10, 4 clients)");
}

static CampaignRecord *campaign_with_repeats(double share_per_repeat)
{
    CampaignRecord *campaign = campaign_drifting(0);
    unsigned index = 0;
    FOR_EACH (TrialRecord, trial, campaign->trials) {
        const double first = metrics_get(sample_first_measurement(trial)->metrics, METRIC_TPS);
        for (int repeat = 1; repeat <= 2; repeat++)
            sample_measurement(trial, 1, first * wobble(index++) * (1 + share_per_repeat * repeat));
    }
    return campaign;
}

TEST(warnings, decay_over_repeats)
{
    g_autoptr(CampaignRecord) steady = campaign_with_repeats(0);
    assert_quiet(steady);
    g_autoptr(CampaignRecord) decaying = campaign_with_repeats(-0.1);
    assert_warning(decaying, "falling from a trial's first repeat to its last");
}

TEST(warnings, drift_over_the_campaign)
{
    g_autoptr(CampaignRecord) slight = campaign_drifting(0.002);
    assert_quiet(slight);
    g_autoptr(CampaignRecord) slowing = campaign_drifting(-0.03);
    assert_warning(slowing, "drifted down");
}

TEST(warnings, a_faster_machine_is_no_drift)
{
    g_autoptr(CampaignRecord) campaign = campaign_drifting(0);
    for (unsigned i = ROUNDS; i < 2 * ROUNDS; i++) {
        TrialRecord *trial = campaign->trials->pdata[i];
        GPtrArray *metrics = measurement_at(campaign, i)->metrics;
        metrics_add(metrics, METRIC_TPS, metrics_get(metrics, METRIC_TPS));
        g_free(trial->machine);
        trial->machine = g_strdup("two");
    }
    assert_warning(campaign, "The machines differ in speed");
}
