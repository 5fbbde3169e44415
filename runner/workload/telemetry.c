#include "workload/telemetry.h"

#include <math.h>

#include "base/asset.h"
#include "base/metrics.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/segment.h"

#define OBSERVED_HEADING "\n==> observed <==\n"
#define ULIMIT_BLOCK_BYTES 512
/* /proc counts time in this unit, whatever the kernel's own tick is. */
#define TICKS_PER_SECOND 100.0
/* In a shorter run, a few stray ticks would look like a busy program. */
#define LEAST_SECONDS_FOR_OTHERS 0.9

/* These are positions in the "cpu" line of /proc/stat. */
enum {
    CPU_IDLE = 3,
    CPU_IOWAIT = 4,
    CPU_STEAL = 7
};

/*
 * These are positions in /proc/PID/stat, after the name. Faults and ticks each take four columns,
 * two of which count reaped children.
 */
enum {
    PROCESS_FAULTS = 7,
    PROCESS_TICKS = 11,
    PROCESS_COLUMNS = 4
};

GPtrArray *telemetry_command(const TelemetryRequest *request, const char *const *argv)
{
    char pause[G_ASCII_DTOSTR_BUF_SIZE];
    const DriverRun *run = request->run;
    g_ascii_formatd(pause, sizeof pause, "%.6g",
                    request->pause_seconds * (run->clock_file ? run->turns : 1));
    GPtrArray *wrapped = list_new(g_free);
    strings_add_all(wrapped, "sh", "-c", asset_text("runner/workload/observe.sh"), "sh",
                    run->clock_file ? "shared" : "alone", request->folder, request->datadir, pause,
                    format_integer(request->log_bytes / ULIMIT_BLOCK_BYTES).text,
                    request->log_reducer, NULL);
    if (run->clock_file) {
        strings_add(wrapped, "env");
        strings_add(wrapped, "LD_PRELOAD=%s", run->clock_library);
        strings_add(wrapped, "LABRUN_SLICE_CLOCK=%s", run->clock_file);
    }
    for (; *argv; argv++)
        strings_add(wrapped, "%s", *argv);
    return wrapped;
}

Facts *telemetry_take_observed(Output *output)
{
    char *heading = output->out ? g_strrstr(output->out, OBSERVED_HEADING) : NULL;
    if (!heading)
        return facts_parse("");
    *heading = '\0';
    return facts_parse(heading + 1);
}

void telemetry_add(MeasurementRecord *measurement, const char *name, double value)
{
    if (isfinite(value))
        metrics_add(measurement->metrics, name, value);
}

/* The share is clamped, since the part and the whole come from clocks with different ticks. */
static double percent_of(double part, double whole)
{
    return whole > 0 ? CLAMP(100 * part / whole, 0, 100) : NAN;
}

static GStrv lines_of(const Facts *observed, const char *part)
{
    return g_strsplit(facts_text(observed, part) ?: "", "\n", -1);
}

/* Returns NAN for what was not observed, and arithmetic passes that NAN on. */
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
        for (int i = 0; i < PROCESS_COLUMNS; i++)
            total += name_end ? number_at(name_end + 1, first_place + i) : NAN;
    }
    return total;
}

static double server_growth(const Facts *observed, int first_place)
{
    return process_total(observed, "server after", first_place) -
           process_total(observed, "server before", first_place);
}

/* On a machine with two kinds of core, perf prints a line for each kind. */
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

static void add_kernel_errors(const Facts *observed, GPtrArray *lines)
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

/* Summing /proc/stat's columns would not do: a guest misses ticks while it is not running. */
static double all_ticks(const Facts *observed)
{
    return TICKS_PER_SECOND * count_cpus(observed) *
           (uptime(observed, "machine after") - uptime(observed, "machine before"));
}

static double busy_percent(const Facts *observed)
{
    const double unused_ticks = machine_growth(observed, "cpu ", CPU_IDLE) +
                                machine_growth(observed, "cpu ", CPU_IOWAIT) +
                                machine_growth(observed, "cpu ", CPU_STEAL);
    return percent_of(all_ticks(observed) - unused_ticks, all_ticks(observed));
}

static double client_percent(const Facts *observed, int sharers)
{
    return percent_of(process_total(observed, "client", PROCESS_TICKS),
                      all_ticks(observed) / sharers);
}

static double others_percent(const Facts *observed)
{
    const double seconds = uptime(observed, "machine after") - uptime(observed, "machine before");
    const double ticks = machine_count(observed, "others after", "ticks ", 0) -
                         machine_count(observed, "others before", "ticks ", 0);
    /* The ticks of a process that ends are lost if its parent does not wait for it. */
    return seconds >= LEAST_SECONDS_FOR_OTHERS && ticks >= 0
               ? 100 * ticks / (TICKS_PER_SECOND * seconds)
               : NAN;
}

static void record_server_usage(MeasurementRecord *measurement, const Facts *observed, int sharers,
                                double transactions)
{
    measurement->cpus = count_cpus(observed);
    const double server_seconds = server_growth(observed, PROCESS_TICKS) / TICKS_PER_SECOND;
    /* A run shorter than the kernel's tick has no CPU time to show. */
    if (server_seconds > 0)
        telemetry_add(measurement, METRIC_CPU_PER_TX, 1e6 * server_seconds / transactions);
    telemetry_add(measurement, METRIC_FAULTS_PER_TX,
                  server_growth(observed, PROCESS_FAULTS) / transactions);
    if (sharers == 1)
        telemetry_add(measurement, METRIC_SWITCHES_PER_TX,
                      machine_growth(observed, "ctxt ", 0) / transactions);
    telemetry_add(measurement, METRIC_TLB_MISSES_PER_TX, count_tlb_misses(observed) / transactions);
    telemetry_add(measurement, METRIC_PAGE_TABLES, most_page_tables_kb(observed));
    telemetry_add(measurement, METRIC_SWAPPED_IN, machine_growth(observed, "pswpin ", 0));
    telemetry_add(measurement, METRIC_SWAPPED_OUT, machine_growth(observed, "pswpout ", 0));
    telemetry_add(measurement, METRIC_CPU_BUSY, busy_percent(observed));
    telemetry_add(measurement, METRIC_CPU_STEAL,
                  percent_of(machine_growth(observed, "cpu ", CPU_STEAL), all_ticks(observed)));
    telemetry_add(measurement, METRIC_CPU_OTHERS, others_percent(observed));
    add_kernel_errors(observed, measurement->kernel_errors);
}

void telemetry_record_usage(MeasurementRecord *measurement, const Facts *observed, int sharers,
                            double transactions)
{
    record_server_usage(measurement, observed, sharers, transactions);
    telemetry_add(measurement, METRIC_CPU_PGBENCH, client_percent(observed, sharers));
}

void telemetry_record_split_usage(MeasurementRecord *measurement, const Facts *of_server,
                                  const Facts *of_client, double transactions)
{
    record_server_usage(measurement, of_server, 1, transactions);
    telemetry_add(measurement, METRIC_CPU_PGBENCH, client_percent(of_client, 1));
    telemetry_add(measurement, METRIC_CLIENT_BUSY, busy_percent(of_client));
}

double telemetry_cpu_seconds(const Facts *observed)
{
    return (server_growth(observed, PROCESS_TICKS) +
            process_total(observed, "client", PROCESS_TICKS)) /
           TICKS_PER_SECOND;
}

void telemetry_record_counters(MeasurementRecord *measurement, const Workload *workload,
                               const ServerCounters *growth, double transactions)
{
    telemetry_add(measurement, METRIC_BUFFER_HITS,
                  percent_of(growth->blocks_hit, growth->blocks_fetched));
    telemetry_add(measurement, METRIC_WAL, growth->wal_bytes);
    telemetry_add(measurement, METRIC_WAL_PER_TX, growth->wal_bytes / transactions);
    telemetry_add(measurement, METRIC_ROWS_WRITTEN, growth->rows_written);
    telemetry_add(measurement, METRIC_FPI, growth->full_page_images);
    telemetry_add(measurement, METRIC_FPI_PER_TX, growth->full_page_images / transactions);
    /* A run in checkpoints has counted its own, and leaves out one that began as it ended. */
    if (!workload->duration_checkpoints)
        telemetry_add(measurement, METRIC_CHECKPOINTS, growth->checkpoints);
    measurement->writes =
        isnan(growth->rows_written) ? workload_may_write(workload) : growth->rows_written > 0;
}

void telemetry_record_pages(MeasurementRecord *measurement, const Variant *variant,
                            const Facts *facts)
{
    const Segment segment = segment_find(facts);
    const bool is_hugetlb = segment.is_in_pool;
    telemetry_add(measurement, METRIC_HUGE_PAGES,
                  is_hugetlb ? (double)segment.bytes / (double)(segment.page_kb * KIB)
                             : segment.thp_pages);
    if (!is_hugetlb && variant->expected.segment_pages != SEGMENT_PAGES_THP)
        telemetry_add(measurement, METRIC_ROUNDING, 0);
    else if (!variant->segment_is_estimate)
        telemetry_add(measurement, METRIC_ROUNDING,
                      (double)MAX(segment.bytes - variant->segment_bytes, 0) / KIB);
}
