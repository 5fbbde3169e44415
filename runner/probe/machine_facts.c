#include "probe/machine_facts.h"

#include "base/text.h"
#include "kernel/cpu_list.h"
#include "probe/placement.h"

#define VULNERABILITIES_FOLDER CPU_FOLDER "vulnerabilities/"

static void set_list(GPtrArray *machine, const char *name, const GPtrArray *values,
                     const char *separator)
{
    g_autofree char *text = values->len > 0 ? strings_join(values, separator) : NULL;
    pairs_set(machine, name, text);
}

/* Processors can differ in a machine with two kinds, or after an update that reached only some. */
static void describe_processors(const Facts *facts, const char *field, const char *name,
                                GPtrArray *machine)
{
    g_autoptr(GPtrArray) values = list_new(g_free);
    g_auto(GStrv) lines = g_strsplit(facts_text(facts, FACT_PROCESSORS) ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        char *colon = strchr(*line, ':');
        if (colon && g_str_has_prefix(*line, field))
            strings_add_once(values, g_strstrip(colon + 1));
    }
    set_list(machine, name, values, ", ");
}

/* Linux only numbers the maker and the design of an arm64 processor. lscpu may know its name. */
static void describe_model(const Facts *facts, GPtrArray *machine)
{
    g_autoptr(GPtrArray) numbers = pairs_new();
    describe_processors(facts, "CPU implementer", "implementer", numbers);
    describe_processors(facts, "CPU part", "part", numbers);
    describe_processors(facts, "core name", "name", numbers);
    describe_processors(facts, "model name", MACHINE_CPU, machine);
    if (!pairs_get(numbers, "implementer") || !pairs_get(numbers, "part"))
        return;
    g_autofree char *numbered =
        g_strdup_printf("arm64 implementer %s, part %s", pairs_get(numbers, "implementer"),
                        pairs_get(numbers, "part"));
    const char *name = pairs_get(numbers, "name");
    g_autofree char *named = name ? g_strdup_printf("%s (%s)", name, numbered) : NULL;
    pairs_set(machine, MACHINE_CPU, named ?: numbered);
}

/* Each architecture has lines of its own in /proc/cpuinfo. */
static void describe_architecture(const Facts *facts, GPtrArray *machine)
{
    static const char *const marks[ARCH_COUNT] = {
        [ARCH_AMD64] = "flags", [ARCH_ARM64] = "CPU part"};
    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
        g_autofree char *line =
            line_after(facts_text(facts, FACT_PROCESSORS) ?: "", marks[architecture]);
        if (line)
            pairs_set(machine, "architecture", platform_of(architecture)->name);
    }
}

static void describe_cpu_count(const Facts *facts, GPtrArray *machine)
{
    cpu_set_t online;
    const bool known = cpu_set_parse(facts_text(facts, CPU_FOLDER "online"), &online);
    const ShortText count = format_integer(CPU_COUNT(&online));
    pairs_set(machine, "cpus", known ? count.text : NULL);
}

static void describe_governors(const Facts *facts, GPtrArray *machine)
{
    g_autoptr(GPtrArray) governors = list_new(g_free);
    FOR_EACH (const Pair, file, facts->files)
        if (g_str_has_suffix(file->name, "/scaling_governor") && *file->value)
            strings_add_once(governors, file->value);
    strings_sort(governors);
    set_list(machine, "governor", governors, ", ");
}

static const char *switch_state(const Facts *facts, const char *path, const char *on)
{
    const char *text = facts_text(facts, path);
    if (!text || !*text)
        return NULL;
    return streq(text, on) ? "on" : "off";
}

/* The size is rounded, since the kernel counts memory a little differently at each boot. */
static void describe_memory(const Facts *facts, GPtrArray *machine)
{
    const double gigabytes = (double)facts_memory_bytes(facts, "MemTotal:") / GIB;
    ShortText size;
    g_ascii_formatd(size.text, sizeof size.text, gigabytes < 10 ? "%.1f" : "%.0f", gigabytes);
    g_autofree char *text = gigabytes > 0 ? g_strconcat(size.text, " GB", NULL) : NULL;
    pairs_set(machine, MACHINE_MEMORY, text);
}

/* Only x86 has a CPU flag for a hypervisor. On arm64, systemd may tell its name, or "none". */
static void describe_hypervisor(const Facts *facts, GPtrArray *machine)
{
    const char *processors = facts_text(facts, FACT_PROCESSORS) ?: "";
    g_autofree char *flags = line_after(processors, "flags");
    g_autofree char *hypervisor = line_after(processors, "hypervisor: ");
    const bool is_virtual =
        flags ? strstr(flags, " hypervisor") != NULL : !streq(hypervisor, "none");
    const char *answer = is_virtual ? "yes" : "no";
    pairs_set(machine, MACHINE_VIRTUAL, flags || hypervisor ? answer : NULL);
}

static void describe_swap(const Facts *facts, GPtrArray *machine)
{
    g_autofree char *text = line_after(facts_text(facts, FACT_MEMINFO) ?: "", "SwapTotal:");
    int64_t bytes;
    if (text && parse_size(text, &bytes))
        pairs_set(machine, "swap", bytes ? format_size(bytes).text : "none");
    else
        pairs_set(machine, "swap", NULL);
}

/* The layout omits each node's memory, which the kernel counts differently at each boot. */
static void describe_nodes(const Facts *facts, GPtrArray *machine)
{
    g_autoptr(GPtrArray) layout = list_new(g_free);
    for (int node = 0; node < MOST_NUMA_NODES; node++) {
        const char *cpus = node_fact(facts, node, "cpulist");
        if (cpus)
            strings_add(layout, "node %d: CPUs %s", node, *cpus ? cpus : "none");
    }
    const ShortText count = format_integer(layout->len);
    pairs_set(machine, MACHINE_NUMA_NODES, layout->len > 0 ? count.text : NULL);
    set_list(machine, "numa_layout", layout, "; ");
}

static void describe_pools(const Facts *facts, GPtrArray *machine)
{
    const Nodes nodes = nodes_find(facts);
    g_autoptr(GPtrArray) pools = list_new(g_free);
    for (int node = 0; node < MOST_NUMA_NODES; node++)
        for (Pool pool = 0; pool < POOL_COUNT; pool++)
            if (nodes.at[node].pool_pages[pool] > 0)
                strings_add(pools, "node %d: %s of %s", node,
                            format_count(nodes.at[node].pool_pages[pool], "page").text,
                            page_size_text(pool).text);
    if (pools->len == 0 && pairs_get(machine, MACHINE_NUMA_NODES))
        strings_add(pools, "none");
    set_list(machine, "pools", pools, "; ");
}

static void describe_mitigations(const Facts *facts, GPtrArray *machine)
{
    FOR_EACH (const Pair, file, facts->files) {
        if (!g_str_has_prefix(file->name, VULNERABILITIES_FOLDER) ||
            streq(file->value, "Not affected"))
            continue;
        g_autofree char *name = g_strconcat(MACHINE_MITIGATION_PREFIX,
                                            file->name + strlen(VULNERABILITIES_FOLDER), NULL);
        pairs_set(machine, name, file->value);
    }
}

void machine_describe(const Facts *facts, GPtrArray *machine)
{
    describe_architecture(facts, machine);
    describe_model(facts, machine);
    describe_cpu_count(facts, machine);
    describe_processors(facts, "microcode", "microcode", machine);
    pairs_set(machine, "smt", switch_state(facts, CPU_FOLDER "smt/active", "1"));
    describe_governors(facts, machine);
    pairs_set(machine, "turbo",
              switch_state(facts, CPU_FOLDER "intel_pstate/no_turbo", "0")
                  ?: switch_state(facts, CPU_FOLDER "cpufreq/boost", "1"));
    describe_hypervisor(facts, machine);
    describe_memory(facts, machine);
    const int64_t base_page = facts_base_page_bytes(facts);
    const ShortText base_page_text = format_size(base_page);
    pairs_set(machine, MACHINE_BASE_PAGE, base_page ? base_page_text.text : NULL);
    const char *preemption = facts_text(facts, FACT_PREEMPTION);
    /* The line in the kernel's log can be overwritten, which is no change of the mode. */
    if (preemption && *preemption)
        pairs_set(machine, MACHINE_PREEMPTION, preemption);
    describe_swap(facts, machine);
    describe_nodes(facts, machine);
    describe_pools(facts, machine);
    describe_mitigations(facts, machine);
}
