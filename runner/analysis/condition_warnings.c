/* Warns that a measurement may have measured something other than the variant. */
#include "analysis/analysis_steps.h"

#include <math.h>

#include "base/units.h"
#include "kernel/cpu_list.h"

#define MOST_STEAL_PCT 2
#define SATURATED_PCT 80
#define MOST_PGBENCH_PCT 10

/* A missing metric is NAN, which passes no comparison: what was not observed raises no warning. */
static double figure(const MeasurementRecord *measurement, const char *metric)
{
    return metrics_get(measurement->metrics, metric);
}

static bool contends_for_branches(const MeasurementRecord *measurement)
{
    /* pgbench's simple-update script does not update pgbench_branches. */
    return measurement->writes && measurement->scale > 0 &&
           !isnan(figure(measurement, METRIC_TPS)) && measurement->scale < measurement->clients &&
           !streq(measurement->script, "simple-update");
}

static bool lost_transactions(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_FAILED) > 0;
}

static bool skipped_transactions(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_SKIPPED) > 0;
}

static bool swapped(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_SWAPPED_IN) > 0 ||
           figure(measurement, METRIC_SWAPPED_OUT) > 0;
}

static bool lost_cpu(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_CPU_STEAL) > MOST_STEAL_PCT;
}

/* The metrics are shares of all CPUs, but two pinned programs can fill only those they have. */
static bool competed_for_cpus(const MeasurementRecord *measurement)
{
    if (figure(measurement, METRIC_CLIENT_BUSY) >= 0)
        return false;
    double usable_share = 1;
    cpu_set_t server, client, either;
    if (cpu_set_parse(measurement->server_cpus, &server) &&
        cpu_set_parse(measurement->client_cpus, &client)) {
        CPU_OR(&either, &server, &client);
        if (CPU_COUNT(&either) == CPU_COUNT(&server) + CPU_COUNT(&client))
            return false;
        usable_share = (double)CPU_COUNT(&either) / MAX(measurement->cpus, CPU_COUNT(&either));
    }
    return figure(measurement, METRIC_CPU_BUSY) >= SATURATED_PCT * usable_share &&
           figure(measurement, METRIC_CPU_PGBENCH) > MOST_PGBENCH_PCT * usable_share;
}

static bool spans_no_checkpoint(const MeasurementRecord *measurement)
{
    return measurement->writes && figure(measurement, METRIC_CHECKPOINTS) == 0;
}

static bool saturated_client(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_CLIENT_BUSY) >= SATURATED_PCT;
}

static bool saturated_pooler(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_CPU_POOLER) >= SATURATED_PCT;
}

typedef struct {
    bool (*holds)(const MeasurementRecord *measurement);
    const char *what;
    const char *advice;
    bool is_of_load; /* whether it concerns only a load of many clients, and no timed operation */
} Condition;

static const Condition conditions[] = {
    {contends_for_branches, "A write workload had a scale below its number of clients",
     "Clients that update pgbench_branches then wait for each other's row locks, which hides "
     "other differences. Raise the scale to the number of clients or more.",
     true},
    {lost_transactions, "Transactions failed",
     "tps and latency count only those that succeeded; pgbench's logs say how many failed.", true},
    {skipped_transactions, "pgbench skipped transactions that could not meet latency_limit",
     "The latencies leave those out. To count them, judge " METRIC_LATE_SHARE ".", true},
    {swapped, "The target swapped",
     "The figures then measure its disk. Give the target more memory, or reserve fewer huge "
     "pages.",
     false},
    {lost_cpu, "CPU steal was over " G_STRINGIFY(MOST_STEAL_PCT) "%",
     "The machine under the target gave its CPUs to other work. Use a quieter one.", false},
    {saturated_client, "The client's machine was busy",
     "It may then have limited the load, which hides differences. Give the client more CPUs.",
     false},
    {saturated_pooler, "pgbouncer nearly filled the one CPU that it can use",
     "The figures then show its limit, and not the server's.", false},
    {competed_for_cpus, "pgbench competed with the server for busy CPUs",
     "Its own cost is then part of every figure, and dilutes differences. Give the target more "
     "CPUs, or use fewer clients.",
     true},
    {spans_no_checkpoint, "A write workload spanned no checkpoint",
     "It then shows better throughput than it could sustain. To measure whole cycles, give it "
     "`duration: {checkpoints: 1}`.",
     true},
};

/* Appends nothing if the names are all that exist, since the list would narrow nothing down. */
static void append_names(GString *text, const char *lead, const GPtrArray *names, unsigned all)
{
    g_autofree char *list = join_at_most(names, ", ", MOST_LISTED);
    if (names->len < all)
        g_string_append_printf(text, ", %s %s", lead, list);
}

static void check_condition(Results *results, const Condition *condition)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) workloads = list_new(g_free);
    int measured = 0;
    int affected = 0;
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->record->status != TRIAL_OK)
            continue;
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
            measured++;
            if ((condition->is_of_load && measurement->clients == 0) ||
                !condition->holds(measurement))
                continue;
            affected++;
            if (g_hash_table_add(named, trial->record->variant))
                g_ptr_array_add(variants, trial->record->variant);
            strings_add_once(workloads, measurement->workload ?: "");
        }
    }
    if (affected == 0)
        return;

    g_autoptr(GString) where = g_string_new(NULL);
    append_names(where, "on", workloads, results->workloads->len);
    append_names(where, "with", variants, results->variants->len);
    strings_add(results->warnings, "%s in %d of %s%s. %s", condition->what, affected,
                format_count(measured, "measurement").text, where->str, condition->advice);
}

/* Failed trials count too: what troubled their kernel may have slowed the others. */
static void check_kernel_errors(GPtrArray *warnings, const VariantResult *variant)
{
    const char *first = NULL;
    int round = 0;
    int count = 0;
    FOR_EACH (const TrialResult, trial, variant->trials) {
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
            FOR_EACH (const char, line, measurement->kernel_errors) {
                if (count++ == 0) {
                    first = line;
                    round = trial->record->round;
                }
            }
        }
    }
    if (first)
        strings_add(warnings, "The kernel logged %s while %s was measured, first in round %d: %s",
                    format_count(count, "error").text, variant->record->name, round, first);
}

void warn_of_conditions(Results *results)
{
    g_autoptr(GPtrArray) logged = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants)
        check_kernel_errors(logged, variant);
    for (unsigned i = 0; i < MIN(logged->len, MOST_LISTED); i++)
        strings_add_all(results->warnings, logged->pdata[i], NULL);
    if (logged->len > MOST_LISTED)
        strings_add(results->warnings, "The kernel also logged errors with %s.",
                    format_count(logged->len - MOST_LISTED, "other variant").text);
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        check_condition(results, &conditions[i]);
}
