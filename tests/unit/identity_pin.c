/* A campaign resumes only while its experiment hashes as it did, so the hash must never drift. */
#include "suite.h"

#include "matrix_fixture.h"
#include "results/identity.h"

static const System *fixed_system(Target *target G_GNUC_UNUSED,
                                  const Variant *variant G_GNUC_UNUSED)
{
    static const System system = {.id = "the image's hash",
                                  .kernel_release = "6.1.0-1-cloud-amd64",
                                  .paths = {.bindir = "/usr/lib/postgresql/15/bin"}};
    return &system;
}

static void assert_hash(const char *matrix, const char *expected)
{
    static const TargetOps ops = {.system_of = fixed_system};
    g_autoptr(Plan) plan = plan_of(matrix, NULL);
    g_autofree char *sha256 = experiment_sha256(plan, &(Target){.ops = &ops});
    g_assert_cmpstr(sha256, ==, expected);
}

/* labrun 0.2.0 gave both values. */
TEST(identity, the_smallest_experiment_keeps_its_released_hash)
{
    assert_hash("factors: {run: {a: {}, b: {}}}",
                "44df9b81d15bfcd6e270a89a425436b7f39b6cc657bda3276d7a6f7abb5e9e2f");
}

TEST(identity, an_experiment_with_most_keys_keeps_its_released_hash)
{
    g_free(scratch_file("browse.sql", "SELECT :products;\n"));
    g_free(scratch_file("schema.sql", "CREATE TABLE products (id int);\n"));
    assert_hash("reboot: measurement\n"
                "vm: {memory: 6GB, cpus: 2, numa_nodes: 2, filesystem: xfs, disk_cache: none}\n"
                "initdb: --data-checksums\n"
                "sysctl: {vm.swappiness: 1}\n"
                "workloads:\n"
                "  shop: {script: [./browse.sql@9, select-only@1], setup: ./schema.sql,\n"
                "         variables: {products: 5}, scale: [1, 2], clients: [1, 8], threads: 2,\n"
                "         rate: 100, protocol: prepared, cache: prewarmed, before: 'true'}\n"
                "  write: {script: tpcb-like, transactions: 50, reconnect: true, repeats: 2,\n"
                "          reset: trial, warmup: 0s}\n"
                "factors:\n"
                "  pages:\n"
                "    4k: {postgres: {shared_buffers: 25%}, numa: interleave}\n"
                "    2m: {append: hugepagesz=2M hugepages=200, sysv_hugetlb: true,\n"
                "         postgres: {huge_pages: on, shared_memory_type: sysv, work_mem: 8m}}\n",
                "df9352eebb916f12beb4fb2e15658e911984a60008c0a1ee2bd8d046ab803238");
}
