#include "suite.h"

#include "base/metrics.h"
#include "base/text.h"
#include "config/pooler_settings.h"
#include "probe/pooler_proof.h"
#include "sample_campaign.h"
#include "workload/telemetry.h"

static unsigned failures_of(const char *shown_size, const char *modes, int64_t transactions)
{
    g_autoptr(GPtrArray) asked = pairs_new();
    pairs_set(asked, POOL_MODE, "transaction");
    g_autoptr(GPtrArray) shown = pairs_copy(asked);
    pairs_set(asked, POOL_SIZE, "8");
    pairs_set(shown, POOL_SIZE, shown_size);
    const PoolerReport report = {
        .settings = shown, .modes = (char *)modes, .transactions = transactions};
    g_autoptr(GPtrArray) proof = proof_new();
    prove_pooler(&report, asked, 500, proof);
    return proof_count_failures(proof);
}

TEST(client_route, a_pooler_is_proven_by_its_settings_its_pools_and_its_traffic)
{
    g_assert_cmpuint(failures_of("8", "transaction", 502), ==, 0);
    g_assert_cmpuint(failures_of("20", "transaction", 502), ==, 1);
    g_assert_cmpuint(failures_of(NULL, "transaction", 502), ==, 1);
    g_assert_cmpuint(failures_of("8", "session", 502), ==, 1);
    g_assert_cmpuint(failures_of("8", "transaction", 499), ==, 1);
    g_assert_cmpuint(failures_of("8", "", 0), ==, 2);
}

TEST(client_route, each_machine_gives_its_own_figures)
{
    g_autoptr(Facts) of_server = facts_parse(
        "==> machine before <==\n10.00 0\ncpu  0 0 0 0 0 0 0 0\nctxt 0\n"
        "==> machine after <==\n20.00 0\ncpu  0 0 0 1000 0 0 0 0\ncpu0 1\ncpu1 1\ncpu2 1\ncpu3 1\n"
        "ctxt 700\n"
        "==> client <==\n9 (sh) S 1 0 0 0 0 0 0 0 0 0 0 0 40 0 20\n");
    g_autoptr(Facts) of_client =
        facts_parse("==> machine before <==\n50.00 0\ncpu  0 0 0 0 0 0 0 0\nctxt 0\n"
                    "==> machine after <==\n60.00 0\ncpu  0 0 0 600 0 0 0 0\ncpu0 1\nctxt 9000\n"
                    "==> client <==\n9 (sh) S 1 0 0 0 0 0 0 0 0 0 0 0 200 100 20\n");
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    const BootRecord *boot = sample_trial(campaign, "4k/mmap", 1, 100)->boots->pdata[0];
    MeasurementRecord *run = record_add_measurement(boot->starts->pdata[0]);
    telemetry_record_split_usage(run, of_server, of_client, 100);

    g_assert_cmpint(run->cpus, ==, 4);
    g_assert_cmpfloat(metrics_get(run->metrics, METRIC_CPU_BUSY), ==, 75);
    g_assert_cmpfloat(metrics_get(run->metrics, METRIC_SWITCHES_PER_TX), ==, 7);
    g_assert_cmpfloat(metrics_get(run->metrics, METRIC_CLIENT_BUSY), ==, 40);
    g_assert_cmpfloat(metrics_get(run->metrics, METRIC_CPU_PGBENCH), ==, 30);
}
