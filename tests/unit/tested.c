#include "suite.h"

#include "analysis/tested.h"
#include "base/text.h"
#include "html/html.h"
#include "probe/machine_facts.h"
#include "report/report.h"
#include "sample_campaign.h"

static CampaignRecord *two_by_two(void)
{
    CampaignRecord *campaign = sample_campaign(1, "4k/mmap", "4k/sysv", "2m/mmap", "2m/sysv", NULL);
    campaign->target = g_strdup("vm");
    FOR_EACH (const VariantRecord, variant, campaign->variants)
        sample_trial(campaign, variant->name, 1, 100);
    return campaign;
}

static VariantRecord *variant_at(const CampaignRecord *campaign, unsigned place)
{
    return campaign->variants->pdata[place];
}

static BootRecord *boot_at(const CampaignRecord *campaign, unsigned trial)
{
    return ((const TrialRecord *)campaign->trials->pdata[trial])->boots->pdata[0];
}

static StartRecord *start_at(const CampaignRecord *campaign, unsigned trial)
{
    return boot_at(campaign, trial)->starts->pdata[0];
}

static void assert_topic(const CampaignRecord *campaign, TestedTopicId id, const char *expected)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *lines = strings_join(results->tested->topics[id].lines, "\n");
    g_assert_cmpstr(lines, ==, expected);
}

TEST(tested, a_workload_has_its_conditions)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    sample_measurement(campaign->trials->pdata[0], 8, 100);
    sample_first_measurement(campaign->trials->pdata[0])->threads = 1;
    WorkloadRecord *workload = record_add_workload(campaign);
    workload->name = g_strdup("read");
    workload->metric = g_strdup(METRIC_TPS);
    static const char *const conditions[][2] = {
        {"script", "orders.sql"}, {"script_sha256", "0123456789abcdef"},
        {"protocol", "prepared"}, {"duration", "30 s"},
        {"warmup", "5 s"},        {"rate", "200"},
        {"cache", "cold"},        {"hooks", "before"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        pairs_set(workload->conditions, conditions[i][0], conditions[i][1]);
    assert_topic(campaign, TESTED_WORKLOADS,
                 "read: orders.sql (0123456789ab); scale 10; 1, 8 clients; 1 thread; prepared "
                 "protocol; limited to 200 tps; measured for 30 s; warm-up of 5 s; cold cache; "
                 "hooks before");
}

TEST(tested, settings_stand_with_the_level_that_decides_them)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    for (unsigned place = 0; place < 4; place++) {
        GPtrArray *settings = variant_at(campaign, place)->settings;
        pairs_set(settings, "postgres.search_path", "a, b");
        pairs_set(settings, "postgres.shared_memory_type", place % 2 ? "sysv" : "mmap");
        if (place >= 2)
            pairs_set(settings, "vm.backing", "2M");
    }
    pairs_set(variant_at(campaign, 3)->settings, "sysv_hugetlb", "true");
    assert_topic(campaign, TESTED_SETTINGS,
                 "in all variants: search_path='a, b'\n"
                 "where pages is 4k: nothing more\n"
                 "where pages is 2m: vm.backing=2M\n"
                 "where shm is mmap: shared_memory_type=mmap\n"
                 "where shm is sysv: shared_memory_type=sysv\n"
                 "sysv_hugetlb: not set (4k/mmap, 4k/sysv, 2m/mmap); true (2m/sysv)");
}

TEST(tested, results_without_settings_have_those_of_their_proofs)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    proof_compare(start_at(campaign, 0)->proof, "segment page size", "4 kB", "4 kB");
    assert_topic(campaign, TESTED_SETTINGS, "in all variants: shared_buffers=4GB");
}

TEST(tested, versions_and_defaults_name_their_variants)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    for (unsigned place = 0; place < 4; place++) {
        boot_at(campaign, place)->kernel = g_strdup("6.1.0");
        start_at(campaign, place)->postgres_version = g_strdup(place < 2 ? "15.4" : "18.1");
        GPtrArray *defaults = variant_at(campaign, place)->defaults;
        pairs_set(defaults, "effective_io_concurrency", place < 2 ? "1" : "16");
        if (place >= 2)
            pairs_set(defaults, "io_method", "worker");
    }
    assert_topic(campaign, TESTED_KERNEL, "6.1.0");
    assert_topic(campaign, TESTED_POSTGRES, "15.4 (pages: 4k)\n18.1 (pages: 2m)");
    assert_topic(campaign, TESTED_DEFAULTS,
                 "effective_io_concurrency: 1 (pages: 4k); 16 (pages: 2m)\n"
                 "io_method: n/a (pages: 4k); worker (pages: 2m)");
}

TEST(tested, a_version_is_not_claimed_for_a_variant_that_never_started)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "2m/mmap", NULL);
    sample_trial(campaign, "4k/mmap", 1, 100);
    start_at(campaign, 0)->postgres_version = g_strdup("15.4");
    assert_topic(campaign, TESTED_POSTGRES, "15.4 (pages: 4k)\nnot observed (pages: 2m)");
}

TEST(tested, what_differs_in_the_machine_stands_apart)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    for (unsigned place = 0; place < 4; place++) {
        pairs_set(boot_at(campaign, place)->machine, MACHINE_CPU, "Zen");
        pairs_set(boot_at(campaign, place)->machine, MACHINE_MEMORY, place % 2 ? "8 GB" : "4 GB");
    }
    assert_topic(campaign, TESTED_MACHINE,
                 "a VM under KVM; CPU: Zen; pgbench ran beside the server, over a Unix socket\n"
                 "memory: 4 GB (shm: mmap); 8 GB (shm: sysv)");
}

TEST(tested, conditions_do_not_repeat_the_machine)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    pairs_set(boot_at(campaign, 0)->machine, MACHINE_FILESYSTEM, "xfs");
    pairs_set(campaign->conditions, MACHINE_FILESYSTEM, "xfs");
    pairs_set(campaign->conditions, "locale", "C");
    assert_topic(campaign, TESTED_CONDITIONS, "locale: C");
}

TEST(tested, many_levels_take_few_lines)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, NULL);
    for (int level = 0; level < 300; level++) {
        VariantRecord *variant = record_add_variant(campaign);
        variant->name = g_strdup_printf("l%d", level);
        variant->cmdline = g_strdup_printf("hugepages=%d", level);
        pairs_set(variant->levels, "pool", variant->name);
        pairs_set(variant->settings, "append", variant->cmdline);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const GPtrArray *settings = results->tested->topics[TESTED_SETTINGS].lines;
    g_assert_cmpuint(settings->len, ==, 13);
    g_assert_cmpstr(settings->pdata[12], ==,
                    "and 288 more levels of pool, which --format json has");
    g_assert_cmpuint(results->tested->topics[TESTED_CMDLINE].lines->len, ==, 9);
}

TEST(reason, no_format_quotes_rows_or_statements)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    TrialRecord *trial = campaign->trials->pdata[1];
    trial->status = TRIAL_FAILED;
    trial->reason = g_strdup(
        "pgbench did not complete\n"
        "  | pgbench: error: client 0 script 0 aborted in command 2 query 0: ERROR:  invalid input "
        "syntax for type integer: \"PRIVATE\"\n"
        "  | DETAIL:  Key (name)=(PRIVATE) already exists.\n"
        "  | CONTEXT:  COPY people, line 3: \"PRIVATE\"\n"
        "  | LINE 1: SELECT login('PRIVATE')\n"
        "  | ERROR:  customer PRIVATE is in debt\n"
        "  | [   12.500000] Kernel panic - not syncing: Fatal exception");
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpstr(((const TrialResult *)results->trials->pdata[1])->reason, ==,
                    "pgbench did not complete\n"
                    "  | client 0 script 0 aborted in command 2 query 0 ... ERROR:  invalid input "
                    "syntax for type integer\n"
                    "  | [   12.500000] Kernel panic - not syncing: Fatal exception\n"
                    "  Output that may hold data is left out here. The trial's logs have it.");

    g_autoptr(json_t) json = report_json(results);
    g_auto(GStrv) reports = g_new0(char *, 6);
    reports[0] = report_text(results);
    reports[1] = report_markdown(results);
    reports[2] = report_html(results, NULL);
    reports[3] = report_csv(results);
    reports[4] = json_format(json);
    for (char **report = reports; *report; report++) {
        g_assert_nonnull(strstr(*report, "pgbench did not complete"));
        g_assert_null(strstr(*report, "PRIVATE"));
    }
}

TEST(reason, is_whole_where_no_server_was_started)
{
    g_autoptr(CampaignRecord) campaign = two_by_two();
    TrialRecord *trial = campaign->trials->pdata[1];
    trial->status = TRIAL_FAILED;
    g_ptr_array_set_size(trial->boots, 0);
    record_add_boot(trial);
    trial->reason = g_strdup("the VM ended\n  | mount: unknown filesystem type");
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpstr(((const TrialResult *)results->trials->pdata[1])->reason, ==, trial->reason);
}
