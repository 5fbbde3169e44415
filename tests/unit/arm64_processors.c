/* What labrun tells of an arm64 machine, whose /proc/cpuinfo has only numbers. */
#include "suite.h"

#include "base/text.h"
#include "probe/machine_facts.h"

static void assert_described(const char *lines, const char *model, const char *is_virtual)
{
    g_autofree char *text =
        g_strconcat("==> " FACT_PROCESSORS " <==\n", "CPU implementer\t: 0x41\nCPU part\t: 0xd05\n",
                    lines, NULL);
    g_autoptr(Facts) facts = facts_parse(text);
    g_autoptr(GPtrArray) machine = pairs_new();
    machine_describe(facts, machine);
    g_assert_cmpstr(pairs_get(machine, MACHINE_CPU), ==, model);
    g_assert_cmpstr(pairs_get(machine, MACHINE_VIRTUAL), ==, is_virtual);
}

TEST(arm64_processors, are_named_where_the_machine_knows_them)
{
    assert_described("", "arm64 implementer 0x41, part 0xd05", NULL);
    assert_described("core name: Cortex-A55\nhypervisor: kvm\n",
                     "Cortex-A55 (arm64 implementer 0x41, part 0xd05)", "yes");
    assert_described(
        "CPU part\t: 0xd0b\ncore name: Cortex-A55\ncore name: Cortex-A76\nhypervisor: none\n",
        "Cortex-A55, Cortex-A76 (arm64 implementer 0x41, part 0xd05, 0xd0b)", "no");
}
