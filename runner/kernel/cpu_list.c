#include "kernel/cpu_list.h"

#include <stdlib.h>

/* The pattern below admits four digits. */
#define CPU_LIMIT 10000

GArray *cpu_list_parse(const char *text)
{
    if (!text || !g_regex_match_simple("^(\\d{1,4}(-\\d{1,4})?)(,(?1))*\\z", text, G_REGEX_RAW, 0))
        return NULL;

    g_autofree bool *listed = g_new0(bool, CPU_LIMIT);
    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    for (char **range = ranges; *range; range++) {
        char *rest;
        const long first = strtol(*range, &rest, 10);
        const long last = *rest ? strtol(rest + 1, NULL, 10) : first;
        if (last < first)
            return NULL;
        for (long cpu = first; cpu <= last; cpu++)
            listed[cpu] = true;
    }
    GArray *cpus = g_array_new(false, false, sizeof(int));
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (listed[cpu])
            g_array_append_val(cpus, cpu);
    return cpus;
}

unsigned cpu_list_count(const char *text)
{
    g_autoptr(GArray) cpus = cpu_list_parse(text);
    return cpus ? cpus->len : 0;
}

unsigned cpu_list_count_shared(const char *a, const char *b)
{
    g_autofree char *either = g_strjoin(",", a, b, NULL);
    return cpu_list_count(a) + cpu_list_count(b) - cpu_list_count(either);
}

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
