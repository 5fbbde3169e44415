#include "kernel/cpu_set.h"

#include "kernel/cpu_list.h"

bool cpu_set_parse(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    g_autoptr(GArray) list = cpu_list_parse(text);
    if (!list)
        return false;
    FOR_EACH_VALUE (const int, cpu, list) {
        if (*cpu >= CPU_SETSIZE)
            return false;
        CPU_SET(*cpu, cpus);
    }
    return true;
}

char *cpu_set_format(const cpu_set_t *cpus)
{
    GString *text = g_string_new(NULL);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        const int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        g_string_append_printf(text, "%s%d", text->len ? "," : "", first);
        if (cpu > first)
            g_string_append_printf(text, "-%d", cpu);
    }
    return g_string_free(text, false);
}
