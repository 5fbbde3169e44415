#include "plan/estimate.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/checkpoints.h"
#include "plan/steps.h"
#include "yaml/yaml_file.h"

#define EMPTY_CLUSTER_BYTES (64 * MIB)
#define BYTES_PER_SCALE (16 * MIB)
#define MOST_WAL_BYTES GIB /* the default max_wal_size */

static double workload_seconds(const Variant *variant, const Workload *workload,
                               const TimeEstimates *pace)
{
    const double tps = workload_may_write(workload) ? pace->write_tps : pace->read_tps;
    double seconds = 0;
    FOR_EACH_VALUE (const int, clients, workload->clients)
        seconds += workload->warmup_seconds + workload->duration_seconds +
                   checkpoints_wait_seconds(variant, workload) +
                   (double)workload->transactions * *clients / (workload->rate ?: tps);
    return seconds * workload->scales->len * workload->repeats;
}

/* Returns the time that a trial spends outside its measurements. */
static double overhead_seconds(const Plan *plan, const Variant *variant, const TimeEstimates *pace)
{
    double boot_seconds = pace->trial_seconds;
    for (Pool pool = POOL_1G; pool < POOL_COUNT; pool++)
        boot_seconds += pace->gigabyte_page_seconds *
                        (double)MAX(variant->expected.pages[pool], 0) * (double)pool_page_kb(pool) *
                        KIB / GIB;
    g_autoptr(GArray) steps = steps_of(plan, variant);
    double seconds = pace->measurement_seconds * steps->len;
    FOR_EACH_VALUE (const Step, step, steps)
        seconds += step->boots ? boot_seconds : step->starts_server ? pace->restart_seconds : 0;
    return seconds;
}

static const TimeEstimates *pace_of(const TargetKind *kind, Accel accel)
{
    const bool is_slowed = accel == ACCEL_EMULATED && kind->emulated_pace.trial_seconds > 0;
    return is_slowed ? &kind->emulated_pace : &kind->pace;
}

double estimate_trial_seconds(const Plan *plan, const Variant *variant, Accel accel)
{
    const TimeEstimates *pace = pace_of(plan->target_kind, accel);
    double seconds = overhead_seconds(plan, variant, pace);
    FOR_EACH (const Workload, workload, variant->workloads)
        seconds += workload_seconds(variant, workload, pace);
    return seconds;
}

double estimate_campaign_seconds(const Plan *plan, Accel accel)
{
    double round_seconds = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        round_seconds += estimate_trial_seconds(plan, variant, accel);
    return round_seconds * range_length(plan_rounds(plan));
}

double estimate_profile_seconds(const Plan *plan, Accel accel)
{
    const RoundRange rounds = shard_profile_rounds(plan->shard, plan->matrix->profile_rounds);
    return estimate_campaign_seconds(plan, accel) * range_length(rounds) /
           range_length(plan_rounds(plan));
}

static int64_t memory_of(const Variant *variant)
{
    return variant->target_kind->has_chosen_memory
               ? variant->asked->vm.memory_bytes + variant->asked->vm.client.memory_bytes
               : variant_memory_bytes(variant);
}

static int64_t largest_memory_bytes(const Plan *plan)
{
    int64_t largest = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        largest = MAX(largest, memory_of(variant));
    return largest;
}

int64_t estimate_memory_bytes(const Plan *plan)
{
    if (!plan->slice_ms)
        return largest_memory_bytes(plan);
    int64_t sum = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        sum +=
            plan->target_kind->slicing.shares_kernel ? variant->segment_bytes : memory_of(variant);
    return MAX(sum, largest_memory_bytes(plan));
}

int64_t estimate_table_bytes(int scale)
{
    return scale * BYTES_PER_SCALE;
}

int64_t estimate_data_bytes(int scale)
{
    const int64_t tables = estimate_table_bytes(scale);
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

static int64_t disk_bytes(const Plan *plan, unsigned copies)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t data_sets = 0;
    int64_t changes = EMPTY_CLUSTER_BYTES;
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        FOR_EACH_VALUE (int, scale, workload->scales) {
            const char *setup = workload->setup ? workload->setup->sha256 : "";
            g_autofree char *tables = pgbench_options_of_tables(workload->options);
            if (g_hash_table_add(seen, g_strdup_printf("%d %s %s %s", *scale, setup, tables,
                                                       workload->writes ? workload->name : "")))
                data_sets += estimate_data_bytes(*scale);
            if (workload_may_write(workload) || !plan->target_kind->overlays_data)
                changes = MAX(changes, estimate_data_bytes(*scale));
        }
    }
    return data_sets * count_cluster_kinds(plan) + changes * copies;
}

int64_t estimate_disk_bytes(const Plan *plan)
{
    return disk_bytes(plan, plan_instance_count(plan));
}

int64_t controller_meminfo_bytes(const char *field)
{
    g_autofree char *meminfo = NULL;
    g_file_get_contents("/proc/meminfo", &meminfo, NULL, NULL);
    g_autofree char *size = line_after(meminfo ?: "", field);
    int64_t bytes;
    return size && parse_size(size, &bytes) ? bytes : 0;
}

char *controller_pool_file(Pool pool, const char *name)
{
    return g_strdup_printf("/sys/kernel/mm/hugepages/hugepages-%skB/%s",
                           format_integer(pool_page_kb(pool)).text, name);
}

static int64_t pool_counter(Pool pool, const char *name)
{
    g_autofree char *path = controller_pool_file(pool, name);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
}

int64_t controller_free_huge_pages(Pool pool)
{
    const int64_t room_to_grow =
        pool_counter(pool, "nr_overcommit_hugepages") - pool_counter(pool, "surplus_hugepages");
    return pool_counter(pool, "free_hugepages") - pool_counter(pool, "resv_hugepages") +
           MAX(room_to_grow, 0);
}

/* A campaign that made its controller swap, or meet the OOM killer, would measure that instead. */
static void check_memory(const Plan *plan, GPtrArray *lacks, GPtrArray *fixes)
{
    const int64_t need = largest_memory_bytes(plan);
    const int64_t have = controller_meminfo_bytes("MemTotal:");
    if (have == 0 || need <= have)
        return;
    strings_add(lacks, "the largest %s needs %s of memory, and this machine has %s",
                plan->target_kind->memory_user, format_size(need).text, format_size(have).text);
    strings_add(fixes, "lower the memory, as with --set %s=SIZE", plan->target_kind->memory_key);
}

/* The data sets in the cache count as room: either they are the ones needed, or they can go. */
static void check_disk(const Plan *plan, GPtrArray *lacks, GPtrArray *fixes)
{
    g_autofree char *kind = cache_kind_folder(CACHE_DATA);
    const int64_t need = disk_bytes(plan, 1);
    const int64_t unused = free_bytes(kind);
    const int64_t have = need <= unused ? unused : unused + tree_bytes(kind);
    if (need <= have)
        return;
    strings_add(lacks, "the data needs about %s of disk, and %s has room for %s",
                format_size(need).text, kind, format_size(have).text);
    strings_add(fixes, "point XDG_CACHE_HOME at a larger disk");
}

bool controller_check_capacity(const Plan *plan, GError **error)
{
    if (!plan->target_kind->runs_on_controller)
        return true;
    g_autoptr(GPtrArray) lacks = list_new(g_free);
    g_autoptr(GPtrArray) fixes = list_new(g_free);
    if (plan->matrix->has_quick && !plan->matrix->quick)
        strings_add(fixes, "add --quick for a small version");
    if (plan->target_kind->warn_of_capacity)
        plan->target_kind->warn_of_capacity(plan);
    check_memory(plan, lacks, fixes);
    check_disk(plan, lacks, fixes);

    g_autofree char *cause = strings_join(lacks, "\n  ");
    g_autofree char *hint = strings_join(fixes, "; or ");
    return lacks->len == 0 ||
           fail(error, ERROR_NOT_READY, "this machine is too small for %s\n  %s" HINT "%s",
                plan->matrix->name, cause, hint);
}
