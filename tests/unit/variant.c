#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "matrix_fixture.h"
#include "suite.h"
#include "target/vm/vm.h"

#define AUTO_2M "append: hugepages=auto\n"
#define AUTO_1G "append: hugepagesz=1G hugepages=auto\n"

static void assert_one_warning(const Plan *plan, const char *pattern)
{
    g_assert_cmpuint(plan->warnings->len, ==, 1);
    g_assert_true(g_pattern_match_simple(pattern, plan->warnings->pdata[0]));
}

TEST(variant, uses_small_pages_unless_asked)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "append: hugepages=100", NULL);
    const Variant *variant = variant_at(plan, 0);
    g_assert_cmpstr(pairs_get(variant->applied.postgres, "huge_pages"), ==, "off");
    g_assert_cmpint(variant->expected.segment_page_kb, ==, 4);
    g_assert_cmpint(variant->expected.segment_kind, ==, SEGMENT_MMAP);
    g_assert_cmpint(variant->expected.pages[POOL_2M], ==, 100);
    g_assert_null(variant->expected.thp);
}

TEST(variant, auto_follows_the_whole_segment)
{
    g_autoptr(Plan) plan =
        plan_of(ONE_LEVEL AUTO_2M "postgres: {huge_pages: yes, shared_buffers: 256MB}", NULL);
    Variant *variant = variant_at(plan, 0);
    g_assert_true(variant->segment_is_estimate);
    g_assert_cmpstr(variant->applied.cmdline, ==, "hugepages=140");
    g_assert_cmpstr(pairs_get(variant->applied.postgres, "huge_pages"), ==, "on");

    g_assert_true(variant_set_segment(variant, 301 * MIB, NULL));
    g_assert_false(variant->segment_is_estimate);
    g_assert_cmpstr(variant->applied.cmdline, ==, "hugepages=151");
    g_assert_cmpint(variant->expected.pages[POOL_2M], ==, 151);
}

TEST(variant, hugepages_key_stands_for_auto)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL AUTO_2M "hugepages: 500", NULL);
    g_assert_cmpstr(variant_at(plan, 0)->applied.cmdline, ==, "hugepages=500");
    g_autoptr(Plan) unused = plan_of(ONE_LEVEL "append: hugepages=9\nhugepages: 500", NULL);
    assert_one_warning(unused, "*m.yaml:3: *changes nothing*");
}

TEST(variant, page_size_is_the_setting_or_the_kernels_default)
{
    g_autoptr(Plan) plan = plan_of("postgres: {huge_pages: on}\n"
                                   "factors:\n"
                                   "  by:\n"
                                   "    kernel: {append: default_hugepagesz=1G hugepages=auto}\n"
                                   "    server:\n"
                                   "      " AUTO_1G "      postgres: {huge_page_size: 1G}",
                                   NULL);
    for (unsigned i = 0; i < 2; i++) {
        const Expected *expected = &variant_at(plan, i)->expected;
        g_assert_cmpint(expected->segment_page_kb, ==, GIB / KIB);
        g_assert_cmpint(expected->pages[POOL_1G], ==, 1);
        g_assert_cmpint(expected->default_page_kb, ==, (i == 0 ? GIB : 2 * MIB) / KIB);
    }
}

TEST(variant, sysv_hugetlb_takes_over_from_the_server)
{
    g_autoptr(Plan) plan =
        plan_of("sysv_hugetlb: true\npostgres: {shared_memory_type: sysv, huge_pages: on}\n"
                "factors:\n"
                "  pages:\n"
                "    4k: {postgres: {huge_pages: off}}\n"
                "    2m: {append: hugepages=auto}\n"
                "    1g: {append: default_hugepagesz=1G hugepages=auto}",
                NULL);
    const int shifts[] = {0, 21, 30};
    const int64_t page_kb[] = {4, 2048, 1048576};
    for (unsigned i = 0; i < 3; i++) {
        const Variant *variant = variant_at(plan, i);
        g_assert_cmpstr(pairs_get(variant->applied.postgres, "huge_pages"), ==, "off");
        g_assert_cmpint(variant->applied.sysv_page_shift, ==, shifts[i]);
        g_assert_cmpint(variant->expected.segment_page_kb, ==, page_kb[i]);
        g_assert_cmpint(variant->expected.segment_kind, ==, SEGMENT_SYSV);
    }
}

TEST(variant, refuses_what_cannot_work)
{
    assert_refused(ONE_LEVEL AUTO_2M "postgres: {shared_memory_type: sysv, huge_pages: on}", 3,
                   "sysv_hugetlb: true");
    assert_refused(ONE_LEVEL "sysv_lock: true", 2, "uses mmap");
    assert_refused(ONE_LEVEL "postgres: {huge_pages: on}", 2, "2 MB, but reserves none");
    assert_refused(ONE_LEVEL AUTO_1G "postgres: {huge_pages: on}", 3, "huge_page_size: 1GB");
    assert_refused(ONE_LEVEL "append: hugepages=63\npostgres: {huge_pages: on}", 3, "too small");
    assert_refused(ONE_LEVEL "append: hugepages=4 hugepagesz=1G", 2, "comes after its count");
    assert_refused(ONE_LEVEL "append: hugepages=auto hugepagesz=1G hugepages=auto", 2,
                   "two page sizes");
    assert_refused(ONE_LEVEL "sysctl: {vm.nr_hugepages: auto}", 2, "no count");
}

TEST(variant, only_the_real_segment_refuses_a_marginal_pool)
{
    g_autoptr(Plan) plan =
        plan_of(ONE_LEVEL "append: hugepages=70\npostgres: {huge_pages: on}", NULL);
    g_autoptr(GError) error = NULL;
    g_assert_false(variant_set_segment(variant_at(plan, 0), 143 * MIB, &error));
    assert_bad_input(error, "*m.yaml:3: *70 pages of 2 MB, and the segment needs 72*");
}

TEST(variant, overcommit_needs_no_pool)
{
    g_autoptr(Plan) plan = plan_of(
        ONE_LEVEL "sysctl: {vm.nr_overcommit_hugepages: 99}\npostgres: {huge_pages: on}", NULL);
    g_assert_cmpint(variant_at(plan, 0)->expected.segment_page_kb, ==, 2048);
}

TEST(variant, try_expects_huge_pages_and_warns_of_a_sure_fallback)
{
    g_autoptr(Plan) sound = plan_of(ONE_LEVEL AUTO_2M "postgres: {huge_pages: try}", NULL);
    g_assert_cmpuint(sound->warnings->len, ==, 0);

    g_autoptr(Plan) wrong_pool = plan_of(ONE_LEVEL AUTO_1G "postgres: {huge_pages: try}", NULL);
    g_assert_cmpint(variant_at(wrong_pool, 0)->expected.segment_page_kb, ==, 2048);
    assert_one_warning(wrong_pool, "*m.yaml:3: *fall back*too few pages of 2 MB");

    g_autoptr(Plan) sysv =
        plan_of(ONE_LEVEL AUTO_2M "postgres: {huge_pages: try, shared_memory_type: sysv}", NULL);
    assert_one_warning(sysv, "*fall back*sysv needs*");
}

TEST(variant, kernel_files_override_the_cmdline)
{
    g_autoptr(Plan) plan =
        plan_of(ONE_LEVEL "append: hugepages=10 transparent_hugepage=never\n"
                          "sysctl: {vm.nr_hugepages: 20}\n"
                          "sysfs:\n"
                          "  /sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages: 1\n"
                          "  kernel/mm/transparent_hugepage/enabled: madvise\n"
                          "  kernel/mm/transparent_hugepage/shmem_enabled: within_size",
                NULL);
    const Variant *variant = variant_at(plan, 0);
    g_assert_cmpint(variant->expected.pages[POOL_2M], ==, 20);
    g_assert_cmpint(variant->expected.pages[POOL_1G], ==, 1);
    g_assert_cmpstr(variant->expected.thp, ==, "madvise");
    g_assert_true(variant->expected.segment_on_thp);
    g_assert_cmpstr(pairs_get(variant->applied.kernel_files, "/proc/sys/vm/nr_hugepages"), ==,
                    "20");
}

TEST(variant, a_pool_set_by_node_has_no_known_size)
{
    g_autoptr(Plan) plan = plan_of(
        ONE_LEVEL "postgres: {huge_pages: on}\n"
                  "sysfs: {devices/system/node/node0/hugepages/hugepages-2048kB/nr_hugepages: 80}",
        NULL);
    g_assert_cmpint(variant_at(plan, 0)->expected.pages[POOL_2M], ==, PAGES_UNKNOWN);
}

TEST(variant, thp_always_does_not_reach_the_segment)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "append: transparent_hugepage=always", NULL);
    g_assert_false(variant_at(plan, 0)->expected.segment_on_thp);
}

TEST(variant, dropped_parameters_are_warned_of_once)
{
    g_autoptr(Plan) plan =
        plan_of("append: root=/dev/sda1 quiet\nfactors: {run: {a: {}, b: {initdb: -k}}}", NULL);
    g_assert_cmpstr(variant_at(plan, 0)->applied.cmdline, ==, "quiet");
    assert_one_warning(plan, "*m.yaml:1: *root=/dev/sda1");
}

TEST(variant, must_fit_its_vm)
{
    g_autoptr(Plan) full = plan_of(
        ONE_LEVEL "vm: {memory: 1GB}\nappend: hugepages=320\npostgres: {huge_pages: on}", NULL);
    g_assert_cmpint(variant_at(full, 0)->expected.pages[POOL_2M], ==, 320);
    assert_refused(ONE_LEVEL "vm: {memory: 1GB}\nappend: hugepages=321\npostgres: {huge_pages: on}",
                   2, "leaves the guest no memory");
    assert_refused(ONE_LEVEL "vm: {memory: 1GB}\nappend: hugepages=320", 2, "no memory");
    assert_refused(ONE_LEVEL "postgres: {shared_buffers: 4GB}", 2, "memory: 5GB");
    assert_refused(ONE_LEVEL "append: hugepagesz=1G hugepages=2", 2, "room for 1*memory: 5GB");
    assert_refused(ONE_LEVEL "append: hugepagesz=1G hugepages=99999999999", 2, "no memory");
}

TEST(variant, gigabyte_pages_of_a_vm)
{
    const int64_t pages_by_gigabytes[] = {0, 0, 0, 1, 1, 2, 3, 4};
    for (size_t size = 0; size < G_N_ELEMENTS(pages_by_gigabytes); size++)
        g_assert_cmpint(vm_room_for_pages(platform_of(ARCH_AMD64), POOL_1G, size * GIB), ==,
                        pages_by_gigabytes[size]);
}

TEST(variant, a_forgotten_huge_pages_is_pointed_out)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL AUTO_1G, NULL);
    assert_one_warning(plan, "*m.yaml:2: a prepares for huge pages but runs on 4 kB pages*");
}

TEST(variant, an_override_that_erases_a_factor_is_pointed_out)
{
    const char *text =
        "factors: {f: {a: {postgres: {work_mem: 1MB}}, b: {postgres: {work_mem: 2MB}}}}";
    g_autoptr(Plan) distinct = plan_of(text, NULL);
    g_assert_cmpuint(distinct->warnings->len, ==, 0);
    g_autoptr(Plan) alike = plan_of(text, &(Overrides){.sets = ARGV("postgres.work_mem=4MB")});
    assert_one_warning(alike, "b has the same configuration as a*");
}

TEST(variant, a_sysctl_on_the_cmdline_is_read_back)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "append: sysctl.vm.swappiness=1", NULL);
    const Variant *variant = variant_at(plan, 0);
    g_assert_cmpstr(pairs_get(variant->expected.kernel_files, "/proc/sys/vm/swappiness"), ==, "1");
    g_assert_cmpuint(variant->applied.kernel_files->len, ==, 0);
}

TEST(variant, what_would_fail_every_trial_is_refused)
{
    assert_refused(ONE_LEVEL "workloads: {w: {clients: [1, 101]}}", 2, "admits 100");
    g_autofree char *padding = g_strnfill(1900, 'x');
    g_autofree char *text = g_strconcat(ONE_LEVEL "append: a=", padding, NULL);
    assert_refused(text, 2, "leaves no room");
}
