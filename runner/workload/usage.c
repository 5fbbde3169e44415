#include "workload/usage.h"

#include <math.h>

#include "base/text.h"

/* The unit of times in /proc, whatever the kernel's own tick. */
#define TICKS_PER_SECOND 100.0

/* Places in the "cpu" line of /proc/stat. */
enum {
    CPU_IDLE = 3,
    CPU_IOWAIT = 4,
    CPU_STEAL = 7
};

/* Places in /proc/PID/stat after the name. Each run of four covers reaped children too. */
enum {
    PROCESS_FAULTS = 7,
    PROCESS_TICKS = 11,
    PROCESS_RUN = 4
};

static GStrv lines_of(const Facts *observed, const char *part)
{
    return g_strsplit(facts_text(observed, part) ?: "", "\n", -1);
}

static double number_at(const char *words, int place)
{
    for (int i = 0; i < place; i++) {
        words += strspn(words, " ");
        words += strcspn(words, " ");
    }
    char *end;
    const double number = g_ascii_strtod(words, &end);
    return end == words ? NAN : number;
}

static double machine_count(const Facts *observed, const char *part, const char *prefix, int place)
{
    g_autofree char *words = line_after(facts_text(observed, part) ?: "", prefix);
    return words ? number_at(words, place) : NAN;
}

static double machine_growth(const Facts *observed, const char *prefix, int place)
{
    return machine_count(observed, "machine after", prefix, place) -
           machine_count(observed, "machine before", prefix, place);
}

static double uptime(const Facts *observed, const char *part)
{
    return number_at(facts_text(observed, part) ?: "", 0);
}

static int count_cpus(const Facts *observed)
{
    g_auto(GStrv) lines = lines_of(observed, "machine after");
    int cpus = 0;
    for (char **line = lines; *line; line++)
        cpus += g_str_has_prefix(*line, "cpu") && g_ascii_isdigit((*line)[3]);
    return cpus;
}

static double process_total(const Facts *observed, const char *part, int first_place)
{
    g_auto(GStrv) lines = lines_of(observed, part);
    double total = *lines ? 0 : NAN;
    for (char **line = lines; *line; line++) {
        const char *name_end = strrchr(*line, ')');
        for (int i = 0; i < PROCESS_RUN; i++)
            total += name_end ? number_at(name_end + 1, first_place + i) : NAN;
    }
    return total;
}

static double server_growth(const Facts *observed, int first_place)
{
    return process_total(observed, "server after", first_place) -
           process_total(observed, "server before", first_place);
}

/* A machine with two kinds of core has a line for each. */
static double count_tlb_misses(const Facts *observed)
{
    g_auto(GStrv) lines = lines_of(observed, "perf");
    double misses = NAN;
    for (char **line = lines; *line; line++)
        if (g_ascii_isdigit(**line))
            misses = fmax(misses, 0) + number_at(*line, 0);
    return misses;
}

static double most_page_tables_kb(const Facts *observed)
{
    g_auto(GStrv) lines = lines_of(observed, "page tables");
    double most = NAN;
    for (char **line = lines; *line; line++)
        most = fmax(most, number_at(*line, 1));
    return most;
}

Usage usage_find(const Facts *observed)
{
    const int cpus = count_cpus(observed);
    const double idle_ticks =
        machine_growth(observed, "cpu ", CPU_IDLE) + machine_growth(observed, "cpu ", CPU_IOWAIT);
    return (Usage){
        .cpus = cpus,
        /* Not the sum of /proc/stat's columns: a guest misses ticks while it is not running. */
        .cpu_seconds =
            cpus * (uptime(observed, "machine after") - uptime(observed, "machine before")),
        .idle_seconds = idle_ticks / TICKS_PER_SECOND,
        .stolen_seconds = machine_growth(observed, "cpu ", CPU_STEAL) / TICKS_PER_SECOND,
        .pgbench_seconds = process_total(observed, "pgbench", PROCESS_TICKS) / TICKS_PER_SECOND,
        .server_seconds = server_growth(observed, PROCESS_TICKS) / TICKS_PER_SECOND,
        .server_page_faults = server_growth(observed, PROCESS_FAULTS),
        .context_switches = machine_growth(observed, "ctxt ", 0),
        .tlb_misses = count_tlb_misses(observed),
        .swapped_in_pages = machine_growth(observed, "pswpin ", 0),
        .swapped_out_pages = machine_growth(observed, "pswpout ", 0),
        .page_tables_kb = most_page_tables_kb(observed),
    };
}

void usage_add_kernel_errors(const Facts *observed, GPtrArray *lines)
{
    g_auto(GStrv) before = lines_of(observed, "kernel errors before");
    g_auto(GStrv) after = lines_of(observed, "kernel errors after");
    for (char **line = after; *line; line++) {
        /* A line is "<LEVEL>[TIME] TEXT", so an old error that recurs makes a new line. */
        const char *level_end = strchr(*line, '>');
        if (level_end && !g_strv_contains((const char *const *)before, *line))
            g_ptr_array_add(lines, g_utf8_make_valid(level_end + 1, -1));
    }
}
