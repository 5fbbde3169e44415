#include "kernel/cpu_choice.h"

#include "base/file.h"

/* The favoured cores of a processor may boost a little higher than others of their kind. */
#define LEAST_SHARE_OF_SPEED 0.9

cpu_set_t cpus_allowed(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        CPU_ZERO(&cpus);
    return cpus;
}

/* Returns an empty string for a file that this machine lacks. */
static char *read_line(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static char *read_of_cpu(const char *devices, int cpu, const char *file)
{
    g_autofree char *path = g_strdup_printf("%s/system/cpu/cpu%d/%s", devices, cpu, file);
    return read_line(path);
}

static double number_of_cpu(const char *devices, int cpu, const char *file)
{
    g_autofree char *text = read_of_cpu(devices, cpu, file);
    return g_ascii_strtod(text, NULL);
}

static cpu_set_t without(cpu_set_t cpus, const cpu_set_t *others)
{
    cpu_set_t common;
    CPU_AND(&common, &cpus, others);
    CPU_XOR(&cpus, &cpus, &common);
    return cpus;
}

static cpu_set_t threads_of_core(const char *devices, int cpu)
{
    g_autofree char *list = read_of_cpu(devices, cpu, "topology/thread_siblings_list");
    cpu_set_t threads;
    cpu_set_parse(list, &threads);
    CPU_SET(cpu, &threads);
    return threads;
}

/* Intel's efficiency cores have a list of their own, and can have the frequency of the others. */
static cpu_set_t without_efficiency_cores(const char *devices, const cpu_set_t *cpus)
{
    g_autofree char *path = path_join(devices, "cpu_atom", "cpus");
    g_autofree char *list = read_line(path);
    cpu_set_t efficient;
    cpu_set_parse(list, &efficient);
    const cpu_set_t rest = without(*cpus, &efficient);
    return CPU_COUNT(&rest) > 0 ? rest : *cpus;
}

static void keep_fastest(const char *devices, const char *file, cpu_set_t *cpus)
{
    double speeds[CPU_SETSIZE];
    double fastest = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        speeds[cpu] = CPU_ISSET(cpu, cpus) ? number_of_cpu(devices, cpu, file) : 0;
        fastest = MAX(fastest, speeds[cpu]);
    }
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (speeds[cpu] < LEAST_SHARE_OF_SPEED * fastest)
            CPU_CLR(cpu, cpus);
}

/* Every choice goes from the last CPU down, since CPU 0 handles most of a machine's interrupts. */
cpu_set_t cpus_alike(const char *devices, const cpu_set_t *cpus)
{
    cpu_set_t candidates = without_efficiency_cores(devices, cpus);
    keep_fastest(devices, "cpu_capacity", &candidates);
    keep_fastest(devices, "cpufreq/cpuinfo_max_freq", &candidates);

    cpu_set_t alike;
    CPU_ZERO(&alike);
    g_autofree char *chosen_socket = NULL;
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--) {
        if (!CPU_ISSET(cpu, &candidates))
            continue;
        g_autofree char *socket = read_of_cpu(devices, cpu, "topology/physical_package_id");
        if (!chosen_socket)
            chosen_socket = g_strdup(socket);
        if (!streq(socket, chosen_socket))
            continue;
        CPU_SET(cpu, &alike);
        const cpu_set_t threads = threads_of_core(devices, cpu);
        candidates = without(candidates, &threads);
    }
    return alike;
}

cpu_set_t cpus_on_other_cores(const char *devices, const cpu_set_t *cpus, const cpu_set_t *taken)
{
    cpu_set_t rest = *cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, taken))
            continue;
        const cpu_set_t threads = threads_of_core(devices, cpu);
        rest = without(rest, &threads);
    }
    return rest;
}

cpu_set_t cpus_choose(const char *devices, const cpu_set_t *cpus, int count)
{
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    while (CPU_COUNT(&chosen) < MIN(count, CPU_COUNT(cpus))) {
        cpu_set_t rest = cpus_on_other_cores(devices, cpus, &chosen);
        if (CPU_COUNT(&rest) == 0)
            rest = without(*cpus, &chosen);
        const cpu_set_t alike = cpus_alike(devices, &rest);
        for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && CPU_COUNT(&chosen) < count; cpu--)
            if (CPU_ISSET(cpu, &alike))
                CPU_SET(cpu, &chosen);
    }
    return chosen;
}
