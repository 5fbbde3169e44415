#include "suite.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "probe/kernel_proof.h"
#include "probe/segment.h"
#include "probe/settings_proof.h"
#include "workload/pgbench.h"

#define X86_64 usual_page_sizes(platform_of(ARCH_AMD64))
#define FILE_OF(path, contents) "==> " path " <==\n" contents "\n\n"
#define POOL(kb, counter, pages)                                                                   \
    FILE_OF("/sys/kernel/mm/hugepages/hugepages-" kb "kB/" counter, pages)
#define MAPPING(inode, name, size_kb, page_kb, pmd_kb)                                             \
    "7f0000000000-7f0040000000 rw-s 00000000 00:01 " inode "   " name " (deleted)\n"               \
    "Rss: 20480 kB\n"                                                                              \
    "Size:  " size_kb " kB\nKernelPageSize:  " page_kb " kB\nShmemPmdMapped:  " pmd_kb " kB\n"     \
    "VmFlags: rd wr sh mr mw me ms\n"

/* Asserts which checks failed, and empties the proof. */
static void assert_failures(GPtrArray *proof, const char *expected)
{
    g_assert_cmpuint(proof->len, >, 0);
    g_autoptr(GPtrArray) subjects = list_new(g_free);
    FOR_EACH (const Check, check, proof)
        if (!check->passed)
            strings_add(subjects, "%s", check->subject);
    g_autofree char *failures = strings_join(subjects, ", ");
    g_assert_cmpstr(failures, ==, expected);
    g_ptr_array_set_size(proof, 0);
}

static Facts *booted_with_one_gigantic_page(void)
{
    /* clang-format off */
    return facts_parse(
        FILE_OF(FACT_CMDLINE, "root=/dev/vda hugepagesz=1G hugepages=1 labrun.trial=abc")
        FILE_OF(FACT_BOOT_ID, "boot-2")
        FILE_OF(FACT_RELEASE, "6.1.0")
        FILE_OF(FACT_MEMINFO, "MemTotal: 4000000 kB\nHugepagesize:       2048 kB")
        POOL("1048576", "nr_hugepages", "1")
        POOL("2048", "nr_hugepages", "7")
        POOL("2048", "surplus_hugepages", "7")
        FILE_OF("/sys/module/zswap/parameters/enabled", "Y")
        FILE_OF(FACT_THP, "always madvise [never]")
        FILE_OF("/proc/sys/kernel/sem", "250\t32000\t32\t128"));
    /* clang-format on */
}

TEST(probe, a_count_of_pages_that_cannot_be_is_none)
{
    g_autoptr(Facts) facts =
        facts_parse(FILE_OF("a", "7") FILE_OF("b", "9223372036854775807") FILE_OF("c", "-1"));
    g_assert_cmpint(facts_pages(facts, "a"), ==, 7);
    g_assert_cmpint(facts_pages(facts, "b"), ==, 0);
    g_assert_cmpint(facts_pages(facts, "c"), ==, 0);
}

TEST(probe, a_boot_must_be_new_and_ours)
{
    g_autoptr(Facts) facts = booted_with_one_gigantic_page();
    g_autoptr(GPtrArray) proof = proof_new();
    g_autoptr(GPtrArray) earlier = list_new(g_free);
    strings_add(earlier, "boot-1");

    prove_fresh_boot(facts, &(BootIdentity){"abc", "hugepagesz=1G hugepages=1", "6.1.0", earlier},
                     proof);
    assert_failures(proof, "");
    prove_fresh_boot(facts, &(BootIdentity){"abc", "", "6.1.0", earlier}, proof);
    assert_failures(proof, "");
    prove_fresh_boot(facts, &(BootIdentity){"abc", "hugepages=1 hugepagesz=1G", "6.1.0", earlier},
                     proof);
    assert_failures(proof, "cmdline");

    strings_add(earlier, "boot-2");
    prove_fresh_boot(facts, &(BootIdentity){"ab", "", "6.12.0", earlier}, proof);
    assert_failures(proof, "boot id, trial token, cmdline, kernel");
}

TEST(probe, pools_modes_and_files_are_read_back)
{
    g_autoptr(Facts) facts = booted_with_one_gigantic_page();
    g_autoptr(GPtrArray) proof = proof_new();
    g_autoptr(GPtrArray) files = pairs_new();
    pairs_set(files, "/proc/sys/kernel/sem", "250 32000 32 128");
    pairs_set(files, "/sys/module/zswap/parameters/enabled", "1");
    Expected expected = {.page_sizes = X86_64,
                         .pages = {[POOL_1G] = 1},
                         .default_page_kb = 2048,
                         .thp = "never",
                         .kernel_files = files};
    prove_kernel_state(facts, &expected, proof);
    assert_failures(proof, "");

    expected = (Expected){.page_sizes = X86_64,
                          .pages = {[POOL_1G] = 2},
                          .default_page_kb = 1048576,
                          .thp = "always",
                          .kernel_files = files};
    pairs_set(files, "/proc/sys/kernel/sem", "250 32000 32 129");
    pairs_set(files, "/proc/sys/vm/drop_caches", "3");
    prove_kernel_state(facts, &expected, proof);
    assert_failures(proof, "pool of 1 GB pages, default huge page, THP mode, "
                           "/proc/sys/kernel/sem, /proc/sys/vm/drop_caches");
}

static Segment segment_of(const char *output)
{
    g_autoptr(Facts) facts = facts_parse(output);
    return segment_find(facts);
}

TEST(probe, the_largest_shared_mapping_is_the_segment)
{
    const Segment segment = segment_of(
        FILE_OF(FACT_SMAPS, MAPPING("0", "/SYSV0000a001", "4", "4", "0")
                                MAPPING("9", "/anon_hugepage", "1048576", "1048576", "0")
                                    MAPPING("2", "/dev/shm/PostgreSQL.123", "1024", "4", "0")));
    g_assert_cmpstr(segment.kind, ==, "mmap");
    g_assert_cmpint(segment.bytes, ==, GIB);
    g_assert_cmpint(segment.page_kb, ==, 1048576);
}

TEST(probe, a_sysv_segment_shows_its_lock)
{
    const Segment segment =
        segment_of(FILE_OF(FACT_SYSV_SEGMENTS, " key shmid perms size\n 1 4 600 56\n 2 5 2600 9999")
                       FILE_OF(FACT_SMAPS, MAPPING("5", "/SYSV00000002", "286720", "4", "0")));
    g_assert_cmpstr(segment.kind, ==, "sysv");
    g_assert_true(segment.locked);
}

#define ON_THP(mapped_kb, huge_kb)                                                                 \
    FILE_OF(FACT_MEMINFO, "Shmem: 100000 kB\nShmemHugePages: " huge_kb " kB")                      \
    FILE_OF(FACT_SMAPS, MAPPING("9", "/dev/zero", "286720", "4", mapped_kb))

static void assert_thp_fails(const char *output, bool wanted, const char *failures)
{
    const Segment segment = segment_of(output);
    g_autoptr(GPtrArray) proof = proof_new();
    prove_segment(&segment, &(Expected){.segment_page_kb = 4, .segment_on_thp = wanted}, proof);
    assert_failures(proof, failures);
}

TEST(probe, a_few_transparent_pages_prove_neither_yes_nor_no)
{
    assert_thp_fails(ON_THP("20480", "98304"), true, "");
    assert_thp_fails(ON_THP("0", "98304"), false, "");
    assert_thp_fails(ON_THP("2048", "98304"), true, "segment on THP");
    assert_thp_fails(ON_THP("20480", "20480")
                         FILE_OF(FACT_MAPPED_FILES, "7f0000000000-7f0040000000 200000"),
                     true, "segment on THP");
    assert_thp_fails(ON_THP("2048", "2048"), false, "segment on THP");
}

TEST(probe, other_shared_memory_is_not_taken_for_the_segment)
{
    /* 20 MB of the segment are in use, all on THP, beside 80 MB in tmpfs. */
    g_autoptr(Facts) unprivileged = facts_parse(ON_THP("20480", "20480"));
    g_assert_cmpfloat(segment_find(unprivileged).thp_share, ==, 1);
    assert_thp_fails(ON_THP("20480", "20480")
                         FILE_OF(FACT_MAPPED_FILES, "7f0000000000-7f0040000000 40960"),
                     true, "");
    assert_thp_fails(ON_THP("20480", "20480")
                         FILE_OF(FACT_MAPPED_FILES, "7f0000000000-7f0040000000 81920"),
                     true, "segment on THP");
}

TEST(probe, a_kernel_without_huge_pages_never_uses_them)
{
    g_autoptr(Facts) facts = facts_parse(FILE_OF(FACT_MEMINFO, "MemTotal: 4000000 kB") FILE_OF(
        FACT_COMPLAINTS, "Unknown kernel command line parameters \"transparent_hugepage=x\""));
    g_autoptr(GPtrArray) proof = proof_new();
    g_autoptr(GPtrArray) files = pairs_new();
    pairs_set(files, FACT_SHMEM_THP, "never");
    Expected expected = {.page_sizes = X86_64,
                         .default_page_kb = 2048,
                         .thp = "never",
                         .shmem_thp = "never",
                         .kernel_files = files};
    prove_kernel_state(facts, &expected, proof);
    assert_failures(proof, "");
    expected.thp = "always";
    expected.pages[POOL_2M] = 8;
    prove_kernel_state(facts, &expected, proof);
    assert_failures(proof, "pool of 2 MB pages, THP mode");

    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_assert_true(cmdline_add_text(cmdline,
                                   "transparent_hugepage=never transparent_hugepage=always",
                                   (Position){"test", 1}, NULL));
    prove_parameters_known(facts, cmdline, proof);
    assert_failures(proof, "transparent_hugepage=always");
}

TEST(probe, parameters_that_the_kernel_complains_of_fail)
{
    g_autoptr(Facts) facts = facts_parse(
        FILE_OF(FACT_COMPLAINTS,
                "[ 0.1] Unknown kernel command line parameters \"nokaslr no-such a=1\", will\n"
                "[ 0.2] Malformed early option 'mem'\n"
                "[ 0.3] mempolicy: Unable to parse numa_balancing="));
    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_assert_true(cmdline_add_text(cmdline,
                                   "nokaslr no-such such a=1 mem=x numa_balancing=of quiet",
                                   (Position){"test", 1}, NULL));
    g_autoptr(GPtrArray) proof = proof_new();
    prove_parameters_known(facts, cmdline, proof);
    assert_failures(proof, "no-such, a=1, mem=x, numa_balancing=of");
}

static void assert_preemption(const char *text, const char *parameters, const char *failures)
{
    g_autoptr(Facts) facts = facts_parse(text);
    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_assert_true(cmdline_add_text(cmdline, parameters, (Position){"test", 1}, NULL));
    g_autoptr(GPtrArray) proof = proof_new();
    prove_parameters_known(facts, cmdline, proof);
    assert_failures(proof, failures);
}

TEST(probe, the_preemption_mode_must_be_in_force)
{
    const char *lazy = FILE_OF(FACT_PREEMPTION, "lazy");
    assert_preemption(lazy, "preempt=full preempt=lazy", "");
    assert_preemption(lazy, "preempt=none", "preemption mode");
    assert_preemption(FILE_OF(FACT_PREEMPTION, ""), "preempt=lazy", "preemption mode");
    assert_preemption(FILE_OF(FACT_PREEMPTION, ""), "quiet", "");
    /* clang-format off */
    const char *fixed =
        FILE_OF(FACT_PREEMPTION, "none")
        FILE_OF(FACT_COMPLAINTS, "Unknown kernel command line parameters \"preempt=none\", will");
    /* clang-format on */
    assert_preemption(fixed, "preempt=none", "");
}

TEST(probe, a_modules_parameters_are_read_back)
{
    /* clang-format off */
    g_autoptr(Facts) facts = facts_parse(
        FILE_OF(FACT_COMPLAINTS, "[ 1.2] nvme: unknown parameter 'queues' ignored")
        FILE_OF("/sys/module/zswap/parameters/enabled", "N")
        FILE_OF("/sys/module/printk/parameters/time", "N")
        FILE_OF("/sys/module/zswap/parameters/max_pool_percent", "30")
        FILE_OF("/sys/module/zswap/parameters/compressor", "lzo-rle"));
    /* clang-format on */
    g_autoptr(Cmdline) cmdline = cmdline_new();
    g_assert_true(cmdline_add_text(cmdline,
                                   "zswap.enabled=1 zswap.max-pool-percent=30 zswap.compressor=lzo "
                                   "zswap.compresor=lz4 nvme.queues=2 random.trust_cpu=on "
                                   "printk.time=1 printk.time=0",
                                   (Position){"test", 1}, NULL));
    g_autoptr(GPtrArray) proof = proof_new();
    prove_parameters_known(facts, cmdline, proof);
    assert_failures(proof, "zswap.enabled=1, zswap.compresor=lz4, nvme.queues=2");
}

TEST(probe, a_fallback_shows_expected_beside_observed)
{
    const Segment segment =
        segment_of(FILE_OF(FACT_SMAPS, MAPPING("9", "/dev/zero", "286720", "4", "0")));
    g_autoptr(GPtrArray) proof = proof_new();
    prove_segment(&segment, &(Expected){.segment_page_kb = 2048}, proof);

    g_autoptr(GError) error = NULL;
    g_assert_false(proof_holds(proof, "no effect", &error));
    g_assert_cmpstr(error->message, ==,
                    "no effect\n"
                    "                     expected  observed\n"
                    "  segment page size  2 MB      4 kB");
}

TEST(probe, a_server_that_is_gone_proves_nothing)
{
    const Segment segment = segment_of("");
    g_autoptr(GPtrArray) proof = proof_new();
    prove_segment(&segment, &(Expected){.segment_page_kb = 4}, proof);
    assert_failures(proof, "segment kind, segment page size");
}

TEST(probe, settings_are_compared_by_meaning)
{
    static const struct {
        const char *applied, *setting, *unit, *type, *source, *choices;
        bool took_effect;
    } cases[] = {
        {"256MB", "32768", "8kB", "integer", "command line", "", true},
        {"32768", "32768", "8kB", "integer", "command line", "", true},
        {"256MB", "16384", "8kB", "integer", "command line", "", false},
        {"10min", "600", "s", "integer", "command line", "", true},
        {"100us", "0", "ms", "integer", "command line", "", false},
        {"0600", "0600", "", "integer", "command line", "", true},
        {"-1", "-1", "kB", "integer", "command line", "", true},
        {"0.90", "0.9", "", "real", "command line", "", true},
        {"2ms", "2", "ms", "real", "command line", "", true},
        {"0.4", "0.2", "", "real", "command line", "", false},
        {"Auto", "auto (tsc)", "", "enum", "command line", "auto,system,tsc", true},
        {"tsc", "auto (tsc)", "", "enum", "command line", "auto,system,tsc", false},
        {"TRUE", "on", "", "bool", "command line", "", true},
        {"off", "on", "", "bool", "command line", "", false},
        {"sysv", "mmap", "", "enum", "command line", "sysv,mmap", false},
        {"hot_standby", "replica", "", "enum", "command line", "minimal,replica", true},
        {"on", "pglz", "", "enum", "command line", "pglz,on,off", true},
        {"on", "off", "", "enum", "command line", "pglz,on,off", false},
        {"iso,mdy", "ISO, MDY", "", "string", "command line", "", true},
        {"mine", "theirs", "", "string", "database", "", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ServerSetting setting = {"name",
                                       cases[i].setting,
                                       cases[i].unit,
                                       cases[i].type,
                                       cases[i].source,
                                       "",
                                       cases[i].choices,
                                       "",
                                       "user"};
        if (setting_took_effect(&setting, cases[i].applied) != cases[i].took_effect)
            g_test_fail_printf("%s against %s", cases[i].applied, cases[i].setting);
    }
}

static const char modern_summary[] =
    "scaling factor: 10\nnumber of clients: 4\n"
    "number of transactions actually processed: 2700\n"
    "number of failed transactions: 0 (0.000%)\nlatency average = 4.000 ms\n"
    "initial connection time = 300.000 ms\n"
    "tps = 1000.000000 (without initial connection time)\n"
    "SQL script 1: <builtin: select only>\n - 1350 transactions (50.0% of total, tps = 500.0)\n";

TEST(probe, pgbench_summaries_give_tps_without_connecting)
{
    const PgbenchSummary modern = pgbench_parse(modern_summary);
    g_assert_cmpfloat(modern.tps, ==, 1000);
    g_assert_cmpfloat_with_epsilon(modern.elapsed_seconds, 3, 1e-9);

    const PgbenchSummary old = pgbench_parse("number of transactions actually processed: 80/80\n"
                                             "tps = 40.0 (including connections establishing)\n"
                                             "tps = 50.0 (excluding connections establishing)\n");
    g_assert_cmpfloat(old.tps, ==, 50);
    g_assert_cmpfloat(old.elapsed_seconds, ==, 2);
    g_assert_true(isnan(old.failed));
}

static void assert_run_fails(Workload workload, int exit_code, const char *err,
                             const char *expected)
{
    g_auto(DriverResult) result = {.output = {exit_code, g_strdup(modern_summary), g_strdup(err)}};
    g_autoptr(GPtrArray) proof = proof_new();
    const DriverRun run = {
        .workload = &workload, .scale = 10, .clients = 4, .seconds = workload.duration_seconds};
    pgbench_driver.prove(&run, &result, proof, NULL);
    assert_failures(proof, expected);
}

TEST(probe, a_tps_alone_does_not_make_a_run_complete)
{
    assert_run_fails((Workload){.duration_seconds = 3}, 0, "", "");
    assert_run_fails((Workload){.transactions = 675}, 0, "", "");
    assert_run_fails((Workload){.duration_seconds = 10}, 0, "", "pgbench duration");
    assert_run_fails((Workload){.transactions = 700}, 0, "", "pgbench transactions");
    assert_run_fails((Workload){.duration_seconds = 3}, 2, "", "pgbench exit code");
}
