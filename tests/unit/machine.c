/* What is read of a machine, and of the place of a server in it. */
#include "suite.h"

#include "base/text.h"
#include "kernel/cpu_list.h"
#include "probe/backing.h"
#include "probe/machine_facts.h"
#include "probe/placement.h"

#define FILE_AT(path, text) "==> " path " <==\n" text "\n"
#define NODE(n, shmem_kb, pages, free_pages)                                                       \
    FILE_AT(NODE_FOLDER "node" #n "/meminfo",                                                      \
            "Node " #n " MemTotal:  524288 kB\nNode " #n " Shmem:  " #shmem_kb " kB")              \
    FILE_AT(NODE_FOLDER "node" #n "/hugepages/hugepages-2048kB/nr_hugepages", #pages)              \
    FILE_AT(NODE_FOLDER "node" #n "/hugepages/hugepages-2048kB/free_hugepages", #free_pages)
#define SEGMENT(page_kb)                                                                           \
    FILE_AT(FACT_SMAPS,                                                                            \
            "7f0000000000-7f0006400000 rw-s 00000000 00:01 7 /dev/zero (deleted)\n"                \
            "Size: 102400 kB\nKernelPageSize: " #page_kb " kB\nVmFlags: " FLAGS_##page_kb)
#define FLAGS_4 "rd wr sh"
#define FLAGS_2048 "rd wr sh ht"

TEST(machine, cpu_sets)
{
    cpu_set_t cpus;
    g_assert_true(cpu_set_parse("8,0,1-2,3,10-11", &cpus));
    g_autofree char *text = cpu_set_format(&cpus);
    g_assert_cmpstr(text, ==, "0-3,8,10-11");
    for (const char *const *bad = ARGV("", "3-1", "1,", "a", "-1", "0-1024", "1\n"); *bad; bad++)
        g_assert_false(cpu_set_parse(*bad, &cpus));
}

TEST(machine, two_sockets)
{
    /* clang-format off */
    g_autoptr(Facts) facts = facts_parse(
        FILE_AT(FACT_PROCESSORS, "model name\t: Xeon: Gold\nmicrocode\t: 0x2b\n"
                                 "model name\t: Xeon: Gold\nmicrocode\t: 0x2c\nflags\t\t: fpu hypervisor pdpe1gb")
        FILE_AT(FACT_MEMINFO, "MemTotal:  4012345 kB\nSwapTotal:  2097152 kB")
        FILE_AT(FACT_BASE_PAGE, "KernelPageSize:  4 kB")
        FILE_AT(CPU_FOLDER "online", "0-7")
        FILE_AT(CPU_FOLDER "smt/active", "1")
        FILE_AT(CPU_FOLDER "intel_pstate/no_turbo", "1")
        FILE_AT(CPU_FOLDER "cpufreq/policy0/scaling_governor", "powersave")
        FILE_AT(CPU_FOLDER "cpufreq/policy1/scaling_governor", "performance")
        FILE_AT(CPU_FOLDER "vulnerabilities/meltdown", "Mitigation: PTI")
        FILE_AT(CPU_FOLDER "vulnerabilities/mds", "Not affected")
        FILE_AT(NODE_FOLDER "node0/cpulist", "0-3")
        FILE_AT(NODE_FOLDER "node1/cpulist", "4-7")
        NODE(0, 0, 0, 0) NODE(1, 0, 70, 70));
    const char *const *expected = ARGV(
        "cpu_model", "Xeon: Gold", "cpus", "8", "microcode", "0x2b, 0x2c", "smt", "on",
        "governor", "performance, powersave", "turbo", "off", "swap", "2 GB", "numa_nodes", "2",
        "numa_layout", "node 0: CPUs 0-3; node 1: CPUs 4-7", "pools", "node 1: 70 pages of 2 MB",
        "mitigation_meltdown", "Mitigation: PTI", "memory", "3.8 GB", "virtual", "yes",
        "base_page", "4 kB", "architecture", "amd64");
    /* clang-format on */
    g_autoptr(GPtrArray) machine = pairs_new();
    machine_describe(facts, machine);
    g_assert_cmpuint(2 * machine->len, ==, g_strv_length((char **)expected));
    for (; *expected; expected += 2)
        g_assert_cmpstr(pairs_get(machine, expected[0]), ==, expected[1]);
}

TEST(machine, what_the_kernel_does_not_tell_is_unknown)
{
    g_autoptr(Facts) facts = facts_parse("");
    g_autoptr(GPtrArray) machine = pairs_new();
    machine_describe(facts, machine);
    g_assert_cmpuint(machine->len, >, 0);
    FOR_EACH (const Pair, fact, machine)
        g_assert_null(fact->value);
}

static void assert_bound_node(int node, int64_t page_kb, int64_t bytes, const char *complaint)
{
    g_autoptr(Facts) facts = facts_parse(NODE(0, 0, 50, 50) NODE(1, 0, 50, 40));
    const Expected expected = {.numa = {NUMA_BIND, node},
                               .segment_page_kb = page_kb,
                               .segment_is_in_pool = page_kb > 4,
                               .bound_bytes = bytes};
    g_autoptr(GPtrArray) proof = proof_new();
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(prove_bound_node(facts, &expected, proof, &error), ==, !complaint);
    if (complaint)
        g_assert_nonnull(strstr(error->message, complaint));
}

TEST(machine, a_bound_node_must_hold_the_segment)
{
    assert_bound_node(1, 2048, 80 * MIB, NULL);
    assert_bound_node(1, 2048, 81 * MIB, "room on node 1 in 2 MB pages");
    assert_bound_node(1, 4, 412 * MIB, NULL);
    assert_bound_node(1, 4, 413 * MIB, "room on node 1 in 4 kB pages");
    assert_bound_node(2, 4, MIB, "a node that the target lacks");
}

static bool is_proven(const char *mapping, Numa numa, const char *cpus)
{
    g_autofree char *output = g_strdup_printf(
        SEGMENT(4) FILE_AT(FACT_POSTMASTER, "Cpus_allowed_list:\t0-2\nMems_allowed_list:\t0-1\n"
                                            "7e0000000000 bind:1 file=/SYSV01 N1=1\n"
                                            "7f0000000000 %s kernelpagesize_kB=4"),
        mapping);
    g_autoptr(Facts) facts = facts_parse(output);
    g_autoptr(GPtrArray) proof = proof_new();
    prove_placement(facts, numa, proof);
    prove_server_cpus(facts, cpus, proof);
    return proof_holds(proof, "no", NULL);
}

TEST(machine, proof_of_placement_and_pinning)
{
    const Numa bound = {NUMA_BIND, 1};
    const Numa spread = {NUMA_INTERLEAVE, 0};
    g_assert_true(is_proven("bind:1 N1=90", bound, NULL));
    g_assert_false(is_proven("default N1=90", bound, NULL));
    g_assert_false(is_proven("bind:1 N0=1 N1=90", bound, NULL));
    g_assert_true(is_proven("interleave:0-1 N0=4 N1=4", spread, NULL));
    g_assert_false(is_proven("interleave:0 N0=8", spread, NULL));
    g_assert_true(is_proven("default", (Numa){0}, "2,0,1"));
    g_assert_false(is_proven("default", (Numa){0}, "0-3"));
}

/* -1 where it cannot be told. */
static double share_on_node_1(const char *loaded)
{
    g_autoptr(Facts) before = facts_parse(NODE(0, 900000, 50, 45) NODE(1, 0, 50, 50));
    g_autoptr(Facts) after = facts_parse(loaded);
    const Nodes idle = nodes_find(before);
    g_autoptr(GPtrArray) shares = list_new(g_free);
    placement_find(after, &idle, shares);
    return shares->len == 2 ? ((const NodeShare *)shares->pdata[1])->share_pct : -1;
}

TEST(machine, placement_leaves_out_what_others_hold)
{
    g_assert_cmpfloat(share_on_node_1(SEGMENT(4) NODE(0, 910000, 50, 45) NODE(1, 30000, 50, 50)),
                      ==, 75);
    g_assert_cmpfloat(share_on_node_1(SEGMENT(2048) NODE(0, 910000, 50, 15) NODE(1, 0, 50, 40)), ==,
                      25);
    g_assert_cmpfloat(share_on_node_1(SEGMENT(4) NODE(0, 910000, 50, 45) NODE(1, 500000, 50, 50)),
                      ==, -1);
}

static const char *backing_of(int page_kb, int thp_kb)
{
    g_autofree char *smaps = g_strdup_printf(
        "10000000-50000000 rwxp 0 00:00 0\nSize: 1048576 kB\nKernelPageSize: 4 kB\nRss: 9000 kB\n"
        "60000000-a0000000 rw-p 0 00:00 0\nSize: 1048576 kB\nKernelPageSize: %d kB\n"
        "Rss: 10000 kB\nAnonHugePages: %d kB\n",
        page_kb, thp_kb);
    g_assert_null(backing_find(smaps, 2 * GIB));
    return backing_find(smaps, GIB);
}

TEST(machine, backing)
{
    g_assert_cmpstr(backing_of(4, 0), ==, backing_named(4));
    g_assert_cmpstr(backing_of(2048, 0), ==, backing_named(2048));
    g_assert_cmpstr(backing_of(1048576, 0), ==, "1 GB pages");
    g_assert_cmpstr(backing_of(4, 8192), ==, "transparent huge pages");
    g_assert_cmpint(backing_page_kb(backing_of(4, 8192)), ==, 2048);
    g_assert_cmpint(backing_page_kb(backing_of(4, 4096)), ==, 4);
}
