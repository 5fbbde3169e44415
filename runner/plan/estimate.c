#include "plan/estimate.h"

#include "base/text.h"
#include "base/units.h"
#include "plan/steps.h"
#include "yaml/yaml_file.h"

#define EMPTY_CLUSTER_BYTES (64 * MIB)
#define BYTES_PER_SCALE (16 * MIB)
#define MOST_WAL_BYTES GIB /* the default max_wal_size */

/* Rough figures for a small machine. */
typedef struct {
    double trial_seconds; /* boot, start the server, prove, stop */
    double gigabyte_page_seconds;
    double restart_seconds;
    double measurement_seconds; /* the checks around pgbench */
    double read_tps;
    double write_tps;
} Pace;

static const Pace emulated_pace = {12.5, 4, 4, 1.5, 1500, 200};
static const Pace kvm_pace = {5, 0.5, 1, 0.2, 20000, 2000};
/* A server's firmware may well take ten times as long. */
static const Pace server_pace = {120, 0.5, 1, 0.2, 20000, 2000};
static const Pace emulated_host_pace = {70, 4, 4, 1.5, 1500, 200};
static const Pace local_pace = {1, 0, 1, 0.2, 20000, 2000};

static double workload_seconds(const Workload *workload, const Pace *pace)
{
    const double tps = workload_may_write(workload) ? pace->write_tps : pace->read_tps;
    double seconds = 0;
    FOR_EACH_VALUE (const int, clients, workload->clients)
        seconds += workload->warmup_seconds + workload->duration_seconds +
                   (double)workload->transactions * *clients / (workload->rate ?: tps);
    return seconds * workload->scales->len * workload->repeats;
}

/* Around the measurements, from the boot to the last stop. */
static double overhead_seconds(const Plan *plan, const Variant *variant, const Pace *pace)
{
    const double boot_seconds =
        pace->trial_seconds +
        pace->gigabyte_page_seconds * (double)MAX(variant->expected.pages[POOL_1G], 0);
    g_autoptr(GArray) steps = steps_of(plan->matrix);
    double seconds = pace->measurement_seconds * steps->len;
    FOR_EACH_VALUE (const Step, step, steps)
        seconds += step->boots ? boot_seconds : step->starts_server ? pace->restart_seconds : 0;
    return seconds;
}

static const Pace *pace_of(TargetKind target, Accel accel)
{
    if (target == TARGET_LOCAL)
        return &local_pace;
    if (target == TARGET_HOST)
        return accel == ACCEL_EMULATED ? &emulated_host_pace : &server_pace;
    return accel == ACCEL_KVM ? &kvm_pace : &emulated_pace;
}

double estimate_trial_seconds(const Plan *plan, const Variant *variant, Accel accel)
{
    const Pace *pace = pace_of(plan->matrix->target, accel);
    double seconds = overhead_seconds(plan, variant, pace);
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        seconds += workload_seconds(workload, pace);
    return seconds;
}

double estimate_campaign_seconds(const Plan *plan, Accel accel)
{
    double round_seconds = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        round_seconds += estimate_trial_seconds(plan, variant, accel);
    return round_seconds * range_length(plan_rounds(plan));
}

int64_t estimate_memory_bytes(const Plan *plan)
{
    int64_t largest = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        largest = MAX(largest, plan->matrix->target == TARGET_VM ? variant->asked->vm.memory_bytes
                                                                 : variant_memory_bytes(variant));
    return largest;
}

int64_t estimate_data_bytes(int scale)
{
    const int64_t tables = scale * BYTES_PER_SCALE;
    return EMPTY_CLUSTER_BYTES + tables + MIN(tables, MOST_WAL_BYTES);
}

/* Variants share their data sets unless their servers or initdb options differ. */
static unsigned count_cluster_kinds(const Plan *plan)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const Variant, variant, plan->variants) {
        const Settings *asked = variant->asked;
        g_autofree char *initdb = strings_join(asked->initdb, "\n");
        g_autofree char *server = asked->build ? yaml_format(node_get(variant->source, "build"))
                                               : g_strdup(asked->bindir ?: "");
        g_hash_table_add(kinds, g_strjoin("\n", asked->recipe ?: "", server, initdb,
                                          asked->kernel.source, NULL));
    }
    return g_hash_table_size(kinds);
}

int64_t estimate_disk_bytes(const Plan *plan)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t data_sets = 0;
    int64_t changes = EMPTY_CLUSTER_BYTES;
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        FOR_EACH_VALUE (int, scale, workload->scales) {
            const char *setup = workload->setup ? workload->setup->sha256 : "";
            if (g_hash_table_add(seen, g_strdup_printf("%d %s", *scale, setup)))
                data_sets += estimate_data_bytes(*scale);
            /* Only a VM's copy is an overlay, which grows as it is written to. */
            if (workload_may_write(workload) || plan->matrix->target != TARGET_VM)
                changes = MAX(changes, estimate_data_bytes(*scale));
        }
    }
    return data_sets * count_cluster_kinds(plan) + changes;
}
