#include "config/cpu_set.h"

bool cpu_set_parse(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    if (!text || !g_regex_match_simple("^(\\d{1,4}(-\\d{1,4})?)(, ?(?1))*$", text,
                                       G_REGEX_DOLLAR_ENDONLY, 0))
        return false;

    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    for (char **range = ranges; *range; range++) {
        char *end;
        const int64_t first = g_ascii_strtoll(*range, &end, 10);
        const int64_t last = *end ? g_ascii_strtoll(end + 1, NULL, 10) : first;
        if (last < first || last >= CPU_SETSIZE)
            return false;
        for (int64_t cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, cpus);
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
