/* Trials on a host's own system, with its own start-up, sshd and SELinux. */
#include "host/own_system.h"

#include "base/text.h"
#include "matrix_fixture.h"
#include "suite.h"

#define POOL(kb, file) "/sys/kernel/mm/hugepages/hugepages-" #kb "kB/" file

static const HostSettings host = {.name = (char *)"db1", .system = SYSTEM_OWN};

/* `pattern` is NULL for a plan that must pass. */
static void assert_plan(const char *findings, const char *settings, const char *pattern)
{
    g_autofree char *text = g_strconcat(ONE_LEVEL, settings, NULL);
    g_autoptr(Plan) plan = plan_of(text, NULL);
    g_autoptr(HostFacts) facts = host_facts_parse(findings);
    g_autoptr(GError) error = NULL;
    own_system_check_plan(&host, facts, plan, &error);
    if (pattern ? !error || !g_pattern_match_simple(pattern, error->message) : error != NULL)
        g_test_fail_printf("%s with %s: %s", settings, findings, error ? error->message : "passed");
}

TEST(own_system, no_variant_may_turn_selinux_off)
{
    assert_plan("selinux=on", "append: selinux=0", "*with selinux=0*relabel*enforcing=0*");
    assert_plan("selinux=on", "append: security=apparmor", "*with security=apparmor*");
    assert_plan("selinux=on", "append: lsm=yama,bpf", "*with lsm=yama,bpf*");
    assert_plan("selinux=on", "append: enforcing=0 lsm=yama,selinux", NULL);
    assert_plan("selinux=", "append: selinux=0", NULL);
}

TEST(own_system, a_campaign_must_fit_the_sessions_of_sshd)
{
    assert_plan("ssh_sessions=4", "", NULL);
    assert_plan("ssh_sessions=4", "pooler: pgbouncer", "*needs 5 sessions*allows 4*");
    assert_plan("ssh_sessions=", "pooler: pgbouncer", NULL);
}

TEST(own_system, only_a_host_that_needs_more_parameters_gets_them)
{
    g_autoptr(HostFacts) plain = host_facts_parse("");
    g_autofree char *unchanged = own_system_parameters(plain, "a=1");
    g_assert_cmpstr(unchanged, ==, "a=1");
    g_autoptr(HostFacts) rhel = host_facts_parse("selinux=on\nown_pool=/etc/sysctl.conf");
    g_autofree char *added = own_system_parameters(rhel, "a=1");
    g_assert_true(g_pattern_match_simple("*-vm.nr_hugepages security=selinux a=1", added));
}

TEST(own_system, what_the_cmdline_set_is_set_again_and_nothing_else)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "vm: {memory: 8GB, cpus: 2, numa_nodes: 2}\n"
                                             "append: hugepagesz=1G hugepages=0:1,1:2 "
                                             "transparent_hugepage=always sysctl.vm.swappiness=3\n"
                                             "sysctl: {vm.dirty_ratio: 9, vm.nr_hugepages: 20}",
                                   NULL);
    g_autoptr(GPtrArray) files = files_set_by_cmdline(variant_at(plan, 0));
    g_assert_cmpstr(pairs_get(files, POOL(1048576, "nr_hugepages")), ==, "0:1,1:2");
    g_assert_cmpstr(pairs_get(files, POOL(2048, "nr_hugepages")), ==, "0");
    g_assert_cmpstr(pairs_get(files, POOL(2048, "nr_overcommit_hugepages")), ==, "0");
    g_assert_cmpstr(pairs_get(files, "/sys/kernel/mm/transparent_hugepage/enabled"), ==, "always");
    g_assert_cmpstr(pairs_get(files, "/proc/sys/vm/swappiness"), ==, "3");
    unsigned pools = 0;
    FOR_EACH_POOL (pool, variant_at(plan, 0)->page_sizes)
        pools++;
    g_assert_cmpuint(files->len, ==, 2 * pools + 2);
}
