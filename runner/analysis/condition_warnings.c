/* Warns that a measurement may have measured something other than the variant. */
#include "analysis/analysis_steps.h"

#include "base/units.h"
#include "kernel/cpu_list.h"

#define MOST_STEAL_PCT 2
#define MOST_OTHERS_PCT 20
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
           measurement->scale < measurement->clients &&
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

static bool ran_beside_others(const MeasurementRecord *measurement)
{
    return figure(measurement, METRIC_CPU_OTHERS) > MOST_OTHERS_PCT;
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

#define KIND_BIT(kind) (1U << (kind))
#define OF_PGBENCH KIND_BIT(WORKLOAD_PGBENCH)
#define OF_COMMAND KIND_BIT(WORKLOAD_COMMAND)
#define OF_ANY_KIND (KIND_BIT(WORKLOAD_KIND_COUNT) - 1)

typedef struct {
    bool (*holds)(const MeasurementRecord *measurement);
    const char *what;
    const char *advice;
    unsigned kinds; /* the kinds of workload that it concerns, each as a KIND_BIT */
} Condition;

static const Condition conditions[] = {
    {contends_for_branches, "A write workload had a scale below its number of clients",
     "Clients that update pgbench_branches then wait for each other's row locks, which hides "
     "other differences. Raise the scale to the number of clients or more.",
     OF_PGBENCH},
    {lost_transactions, "Transactions failed",
     "tps and latency count only those that succeeded; pgbench's logs say how many failed.",
     OF_PGBENCH},
    {skipped_transactions, "pgbench skipped transactions that could not meet latency_limit",
     "The latencies leave those out. To count them, judge " METRIC_LATE_SHARE ".", OF_PGBENCH},
    {swapped, "The target swapped",
     "The figures then measure its disk. Give the target more memory, or reserve fewer huge "
     "pages.",
     OF_ANY_KIND},
    {lost_cpu, "CPU steal was over " G_STRINGIFY(MOST_STEAL_PCT) "%",
     "The machine under the target gave its CPUs to other work. Use a quieter one.", OF_ANY_KIND},
    {ran_beside_others, "Other programs used over " G_STRINGIFY(MOST_OTHERS_PCT) "% of a CPU",
     "They take time, caches and memory bandwidth from the server. Stop them; on a server, "
     "`systemctl list-timers` shows what starts by itself.",
     OF_ANY_KIND},
    {saturated_client, "The client's machine was busy",
     "It may then have limited the load, which hides differences. Give the client more CPUs.",
     OF_ANY_KIND},
    {saturated_pooler, "pgbouncer nearly filled the one CPU that it can use",
     "The figures then show its limit, and not the server's.", OF_ANY_KIND},
    {competed_for_cpus, "pgbench competed with the server for busy CPUs",
     "Its own cost is then part of every figure, and dilutes differences. Give the target more "
     "CPUs, or use fewer clients.",
     OF_PGBENCH},
    {spans_no_checkpoint, "A write workload spanned no checkpoint",
     "It then shows better throughput than it could sustain. To measure whole cycles, give it "
     "`duration: {checkpoints: 1}`.",
     OF_PGBENCH},
    {lost_transactions, "A command's transactions failed", "Its log may say why.", OF_COMMAND},
    {competed_for_cpus, "A command competed with the server for busy CPUs",
     "Its own cost is then part of every figure. Give the target more CPUs, or use fewer clients.",
     OF_COMMAND},
    {spans_no_checkpoint, "A command that writes spanned no checkpoint",
     "It may then do better than it could sustain. Let it run longer, or lower checkpoint_timeout.",
     OF_COMMAND},
};

/* Appends nothing if the names are all that exist, since the list would narrow nothing down. */
static void append_names(GString *text, const char *lead, const GPtrArray *names, unsigned all)
{
    g_autofree char *list = join_at_most(names, ", ", MOST_LISTED);
    if (names->len < all)
        g_string_append_printf(text, ", %s %s", lead, list);
}

static WorkloadKind kind_of(const Results *results, const MeasurementRecord *measurement)
{
    const WorkloadRecord *workload = campaign_workload(results->campaign, measurement->workload);
    return workload ? workload_kind_of(workload->conditions) : DEFAULT_WORKLOAD_KIND;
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
            if (!(condition->kinds & KIND_BIT(kind_of(results, measurement))) ||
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

/* A driver that ignores PGHOST can give fine figures for another server. */
static void check_server_was_used(Results *results, const Cell *cell)
{
    const MetricKind *hits = metric_kind(METRIC_BUFFER_HITS);
    bool was_measured = false;
    FOR_EACH (const VariantResult, variant, results->variants) {
        was_measured |= variant->good_trials->len > 0;
        if (variant_summary(variant, cell, hits)->n > 0)
            return;
    }
    g_autofree char *warning = g_strdup_printf(
        "The command of the workload %s used none of the server's tables. If it should have, it "
        "may have reached another server: pass it $PGHOST and $PGPORT.",
        cell->workload);
    if (was_measured)
        strings_add_once(results->warnings, warning);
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
    FOR_EACH (const Cell, cell, results->cells)
        if (cell->kind == WORKLOAD_COMMAND)
            check_server_was_used(results, cell);
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        check_condition(results, &conditions[i]);
}
