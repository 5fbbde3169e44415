/* The setting segment_pages: what is planned for it, and how the server's smaps prove it. */
#include <math.h>

#include "base/text.h"
#include "matrix_fixture.h"
#include "probe/placement.h"
#include "suite.h"

#define SHMEM_ENABLED(mode) "sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: " mode "}\n"

TEST(segment_pages, outranks_the_kernels_setting)
{
    g_autoptr(Plan) small = plan_of(ONE_LEVEL SHMEM_ENABLED("always") "segment_pages: 4 kB", NULL);
    g_assert_false(variant_at(small, 0)->expected.segment_on_thp);
    g_autoptr(Plan) huge = plan_of(ONE_LEVEL SHMEM_ENABLED("never") "segment_pages: THP", NULL);
    g_assert_true(variant_at(huge, 0)->expected.segment_on_thp);
}

TEST(segment_pages, refuses_what_cannot_work)
{
    assert_refused(ONE_LEVEL "segment_pages: 2MB", 2, "write thp");
    assert_refused(ONE_LEVEL "segment_pages: thp\npostgres: {huge_pages: on}", 2, "huge_pages: on");
    assert_refused(ONE_LEVEL "segment_pages: 4kB\npostgres: {huge_pages: try}", 2,
                   "huge_pages: try");
    assert_refused(ONE_LEVEL "segment_pages: thp\nsysv_hugetlb: true", 2, "sysv_hugetlb");
    assert_refused(ONE_LEVEL "segment_pages: thp\n" SHMEM_ENABLED("deny"), 2, "is deny");
}

TEST(segment_pages, warns_of_a_baseline_that_is_not_faulted_in)
{
    g_autoptr(Plan) unequal = plan_of("factors: {p: {a: {}, b: {segment_pages: thp}}}", NULL);
    g_assert_cmpuint(unequal->warnings->len, ==, 1);
    g_assert_nonnull(strstr(unequal->warnings->pdata[0], "give a `segment_pages: base`"));
    g_autoptr(Plan) equal =
        plan_of("factors: {p: {a: {segment_pages: base}, b: {segment_pages: thp}}}", NULL);
    g_assert_cmpuint(equal->warnings->len, ==, 0);
}

/* A segment of 200 MB, on a machine whose other servers have 8 GB, half of it on huge pages. */
static Facts *facts_of(int mapped_mb, int on_thp_mb, const char *flags)
{
    g_autofree char *text = g_strdup_printf(
        "==> " FACT_MEMINFO " <==\nShmem: 8388608 kB\nShmemHugePages: 4194304 kB\n"
        "==> " FACT_SHMEM_THP " <==\n[always] never\n"
        "==> " NODE_FOLDER "node0/meminfo <==\nNode 0 MemTotal: 9000000 kB\n"
        "==> " NODE_FOLDER "node1/meminfo <==\nNode 1 MemTotal: 9000000 kB\n"
        "==> " FACT_POSTMASTER " <==\n7f0000000000 default file=/dev/zero N0=12800 N1=38400\n"
        "==> " FACT_SMAPS " <==\n"
        "7f0000000000-7f000c800000 rw-s 00000000 00:01 9   /dev/zero (deleted)\n"
        "Size: 204800 kB\nKernelPageSize: 4 kB\nRss: %d kB\nShmemPmdMapped: %d kB\n"
        "VmFlags: rd wr sh %s\n",
        mapped_mb * 1024, on_thp_mb * 1024, flags);
    return facts_parse(text);
}

static bool is_proven(SegmentPages pages, int mapped_mb, int on_thp_mb, const char *flags)
{
    g_autoptr(Facts) facts = facts_of(mapped_mb, on_thp_mb, flags);
    const Segment segment = segment_find(facts);
    const Expected expected = {
        .segment_page_kb = 4, .segment_pages = pages, .segment_on_thp = pages == SEGMENT_PAGES_THP};
    g_autoptr(GPtrArray) proof = proof_new();
    prove_segment(&segment, &expected, proof);
    return proof_count_failures(proof) == 0;
}

TEST(segment_pages, the_proof_covers_the_whole_segment)
{
    g_assert_true(is_proven(SEGMENT_PAGES_THP, 200, 200, ""));
    g_assert_false(is_proven(SEGMENT_PAGES_THP, 200, 180, ""));
    g_assert_false(is_proven(SEGMENT_PAGES_THP, 20, 20, ""));
    g_assert_false(is_proven(SEGMENT_PAGES_THP, 200, 0, ""));

    g_assert_true(is_proven(SEGMENT_PAGES_BASE, 200, 0, "nh"));
    g_assert_false(is_proven(SEGMENT_PAGES_BASE, 200, 2, "nh"));
    g_assert_false(is_proven(SEGMENT_PAGES_BASE, 20, 0, "nh"));
    g_assert_false(is_proven(SEGMENT_PAGES_BASE, 200, 0, ""));
}

TEST(segment_pages, other_servers_count_in_no_figure)
{
    g_autoptr(Facts) whole = facts_of(200, 200, "");
    g_assert_cmpfloat(segment_find(whole).thp_pages, ==, 100);
    g_autoptr(GPtrArray) shares = list_new(g_free);
    placement_find(whole, NULL, shares);
    g_assert_cmpuint(shares->len, ==, 2);
    g_assert_cmpfloat(((const NodeShare *)shares->pdata[1])->share_pct, ==, 75);

    g_autoptr(Facts) part = facts_of(20, 20, "");
    g_assert_true(isnan(segment_find(part).thp_pages));
    g_ptr_array_set_size(shares, 0);
    placement_find(part, NULL, shares);
    g_assert_cmpuint(shares->len, ==, 0);
}
