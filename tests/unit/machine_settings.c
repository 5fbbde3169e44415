/* The keys `numa` and `vm`, and sizes that are shares of the memory. */
#include "base/text.h"
#include "matrix_fixture.h"
#include "suite.h"
#include "target/vm/vm_resources.h"

TEST(machine_settings, auto_reserves_on_the_bound_node)
{
    g_autoptr(Plan) plan = plan_of("vm: {numa_nodes: 2}\n"
                                   "append: hugepages=auto hugepagesz=1G hugepages=1 a=\"b c\"\n"
                                   "postgres: {huge_pages: on}\n"
                                   "factors: {numa: {a: {numa: interleave}, b: {numa: 'bind:1'}}}",
                                   NULL);
    for (unsigned i = 0; i < 2; i++)
        g_assert_true(variant_set_segment(variant_at(plan, i), 140 * MIB, NULL));
    g_assert_cmpstr(variant_at(plan, 0)->applied.cmdline, ==,
                    "hugepages=70 hugepagesz=1G hugepages=1 a=\"b c\"");
    g_assert_cmpstr(variant_at(plan, 1)->applied.cmdline, ==,
                    "hugepages=1:70 hugepagesz=1G hugepages=1 a=\"b c\"");
    g_assert_cmpint(variant_at(plan, 1)->expected.bound_bytes, ==, 140 * MIB);
}

TEST(machine_settings, refuses_what_cannot_work)
{
    assert_refused(ONE_LEVEL "numa: bind", 2, "is not a placement");
    assert_refused(ONE_LEVEL "numa: bind:64", 2, "is not a placement");
    assert_refused(ONE_LEVEL "numa: bind:1", 2, "its VM has 1 NUMA node");
    assert_refused(ONE_LEVEL "numa: bind:1\nvm: {numa_nodes: 2}\npostgres: {shared_buffers: 50%}",
                   2, "a node with room for");
    assert_refused(ONE_LEVEL "vm: {cpus: 3, numa_nodes: 2}", 2, "cannot share 3 CPUs");
    assert_refused(ONE_LEVEL "vm: {pin: 1}", 2, "has 2 CPUs, but `pin` names 1");
    assert_refused(ONE_LEVEL "vm: {pin: some}", 2, "not a list of CPUs");
    assert_refused(ONE_LEVEL "vm: {backing: 16kB}", 2, "not a page size");
    assert_refused(ONE_LEVEL "vm: {memory: 3GB, numa_nodes: 2, backing: 1GB}", 2,
                   "no whole number");
    assert_refused(ONE_LEVEL "vm: {filesystem: btrfs}", 2, "btrfs");
    assert_refused(ONE_LEVEL "postgres: {shared_buffers: 101%}", 2, "not a valid value");
    assert_refused(ONE_LEVEL "postgres: {huge_page_size: 1%}", 2, "not a valid value");
}

TEST(machine_settings, shares_follow_each_variants_memory)
{
    g_autoptr(Plan) plan =
        plan_of("postgres: {shared_buffers: 25%, effective_cache_size: 62.5%, cluster_name: 5%}\n"
                "factors: {ram: {a: {vm: {memory: 1GB}}, b: {}}}",
                NULL);
    const GPtrArray *small = variant_at(plan, 0)->applied.postgres;
    g_assert_cmpstr(pairs_get(small, "shared_buffers"), ==, "256MB");
    g_assert_cmpstr(pairs_get(small, "effective_cache_size"), ==, "640MB");
    g_assert_cmpstr(pairs_get(small, "cluster_name"), ==, "5%");
    g_assert_cmpint(variant_at(plan, 1)->segment_bytes, >, GIB);

    Variant *on_host = variant_at(plan, 1);
    g_assert_true(variant_set_memory(on_host, 256 * GIB, NULL));
    g_assert_cmpstr(pairs_get(on_host->applied.postgres, "shared_buffers"), ==, "65536MB");
    g_assert_cmpint(on_host->segment_bytes, >, 64 * GIB);
}

TEST(machine_settings, vm_resources_for_libvirt)
{
    g_autoptr(Plan) plan =
        plan_of(ONE_LEVEL "vm: {cpus: 4, numa_nodes: 2, pin: [2, 3, 8-9], backing: 1GB}", NULL);
    g_autofree char *xml = vm_resources_xml(&variant_at(plan, 0)->asked->vm, "max", false, true);
    g_assert_nonnull(strstr(xml, "<page size='1048576' unit='KiB'/>"));
    g_assert_nonnull(strstr(xml, "<vcpupin vcpu='2' cpuset='8'/>"));
    g_assert_nonnull(strstr(xml, "<cell id='1' cpus='2-3' memory='2147483648' unit='b'/>"));
}

TEST(machine_settings, every_level_of_backing_is_preallocated)
{
    g_autoptr(Plan) plain = plan_of(ONE_LEVEL, NULL);
    g_assert_false(vm_resources_are_preallocated(plain));
    g_autoptr(Plan) plan = plan_of("factors: {behind: {thp: {}, 2m: {vm: {backing: 2MB}}}}", NULL);
    g_assert_true(vm_resources_are_preallocated(plan));
    g_autofree char *xml = vm_resources_xml(&variant_at(plan, 0)->asked->vm, "max", false, true);
    g_assert_nonnull(strstr(xml, "<allocation mode='immediate'/>"));
    g_assert_null(strstr(xml, "hugepages"));
    g_assert_null(strstr(xml, "cx16"));
}
