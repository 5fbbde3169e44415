#include "plan/slices.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/estimate.h"
#include "plan/plan.h"
#include "plan/pooler_checks.h"
#include "plan/resolve.h"

/* The rest of the memory is for the kernel, the clients and the servers' private memory. */
#define USABLE_MEMORY_SHARE 0.85
/* A paused VM must still answer SSH's keep-alives in time. */
#define LONGEST_CYCLE_MS 60000
/* With a single turn each, the variants would simply run one after the other. */
#define FEWEST_TURNS 2
#define CGROUP_MEMORY_LIMIT "/sys/fs/cgroup/memory.max"
#define SET_OFF "set `slice: off`, or `slice: auto`"

static bool writes_for_sure(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (script->builtin && !streq(script->builtin, "select-only"))
            return true;
    return false;
}

/* Each of the next functions returns a clause that says what stands against slices, or NULL. */
static char *find_unequal_lengths(const Plan *plan)
{
    const Variant *baseline = plan->variants->pdata[0];
    FOR_EACH (const Variant, variant, plan->variants) {
        for (unsigned i = 0; i < variant->workloads->len; i++) {
            const Workload *own = variant->workloads->pdata[i];
            const Workload *other = baseline->workloads->pdata[i];
            if (own->duration_seconds != other->duration_seconds ||
                own->transactions != other->transactions)
                return g_strdup_printf("the levels give the workload %s different lengths, so a "
                                       "variant would finish without taking turns",
                                       own->name);
        }
    }
    return NULL;
}

static char *find_distortion(const Plan *plan)
{
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        const char *clause =
            workload->cache == CACHE_COLD
                ? "starts cold, and a variant's reads would go on during the others' turns"
            : workload->rate
                ? "has a rate, and so measures a partly idle server, which turns would disturb"
            : writes_for_sure(workload) ? WRITES_DISTORT
                                        : NULL;
        if (clause)
            return g_strdup_printf("the workload %s %s", workload->name, clause);
    }
    return find_unequal_lengths(plan);
}

static char *find_workload_obstacle(const Plan *plan, int slice_ms)
{
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        const char *metric = workload->metric->name;
        if (workload->kind != WORKLOAD_PGBENCH)
            return g_strdup_printf("the workload %s has `%s`, and only pgbench can be paused",
                                   workload->name, workload_kind_key(workload->kind));
        if (workload->warmup_checkpoints)
            return g_strdup_printf("the workload %s waits for checkpoints, which do not take turns",
                                   workload->name);
        if (workload->hooks[HOOK_DURING])
            return g_strdup_printf("the workload %s has a command `during`, which cannot be paused",
                                   workload->name);
        if (workload->duration_seconds > 0 &&
            workload->duration_seconds * 1000.0 < FEWEST_TURNS * slice_ms)
            return g_strdup_printf("the workload %s is measured for %d s, which is less than %d "
                                   "turns of %d ms",
                                   workload->name, workload->duration_seconds, FEWEST_TURNS,
                                   slice_ms);
        if (plan->target_kind->slicing.shares_kernel &&
            (streq(metric, METRIC_SWITCHES_PER_TX) || streq(metric, METRIC_TLB_MISSES_PER_TX)))
            return g_strdup_printf("%s is counted for the whole machine, and not for one variant",
                                   metric);
    }
    return NULL;
}

static bool have_same_pairs(const GPtrArray *pairs, const GPtrArray *others)
{
    FOR_EACH (const Pair, pair, pairs)
        if (!streq(pairs_get(others, pair->name), pair->value))
            return false;
    return pairs->len == others->len;
}

static char *find_boot_obstacle(const Plan *plan)
{
    const Variant *baseline = plan->variants->pdata[0];
    FOR_EACH (const Variant, variant, plan->variants)
        if (!streq(variant->asked->recipe, baseline->asked->recipe))
            return g_strdup_printf("%s and %s differ in the image, and so cannot share a boot",
                                   baseline->name, variant->name);
    FOR_EACH (const Variant, variant, plan->variants)
        if (!streq(variant->asked->kernel.source, baseline->asked->kernel.source) ||
            !streq(variant->applied.cmdline, baseline->applied.cmdline) ||
            !have_same_pairs(variant->applied.kernel_files, baseline->applied.kernel_files))
            return g_strdup_printf("%s and %s differ in the kernel or its settings, and so cannot "
                                   "share a boot",
                                   baseline->name, variant->name);
    return NULL;
}

static char *find_obstacle(const Plan *plan, int slice_ms)
{
    const SliceSupport *slicing = &plan->target_kind->slicing;
    const unsigned count = plan->variants->len;
    const unsigned most =
        (plan_has_pooler(plan) ? slicing->most_with_poolers : 0) ?: slicing->most_instances;
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->vm.client.cpus)
            return g_strdup(CLIENT_IS_ELSEWHERE);
    if (count > most)
        return g_strdup_printf("there are %u variants, and this target can keep only %u up at once",
                               count, most);
    if ((int64_t)count * slice_ms > LONGEST_CYCLE_MS)
        return g_strdup("a variant would wait for over a minute for each of its turns");
    return find_workload_obstacle(plan, slice_ms)
               ?: slicing->shares_kernel ? find_boot_obstacle(plan)
                                         : NULL;
}

static void leave_off(Plan *plan, const char *clause)
{
    g_autofree char *sentence = g_strdup_printf(SLICES_OFF_SENTENCE, clause);
    pairs_set(plan->conditions, CONDITION_SLICES_OFF, sentence);
    plan->slice_ms = 0;
}

void plan_choose_slices(Plan *plan, Mistakes *mistakes)
{
    const Matrix *matrix = plan->matrix;
    if (matrix->slice_mode == SLICE_OFF || plan->variants->len < 2)
        return;
    plan->slice_ms = matrix->slice_ms ?: plan->target_kind->slicing.default_ms;
    g_autofree char *obstacle = find_obstacle(plan, plan->slice_ms);
    g_autofree char *distortion = find_distortion(plan);
    if (matrix->slice_mode == SLICE_AUTO && (obstacle || distortion))
        leave_off(plan, obstacle ?: distortion);
    else if (obstacle)
        error_set_at(mistakes_next(mistakes), node_get(matrix->document, "slice")->at,
                     "the rounds cannot be sliced, because %s" HINT SET_OFF, obstacle);
    else if (distortion)
        strings_add(plan->warnings, "Slices may distort the result, because %s.", distortion);
}

/* In a container, the kernel's figure is the whole machine's. */
static int64_t controller_free_bytes(void)
{
    g_autofree char *text = g_strstrip(file_read_tail(CGROUP_MEMORY_LIMIT));
    int64_t limit;
    const int64_t available = controller_meminfo_bytes("MemAvailable:");
    return parse_integer(text, &limit) ? MIN(limit, available) : available;
}

static int largest_scale(const Matrix *matrix)
{
    int largest = 0;
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            largest = MAX(largest, *scale);
    return largest;
}

static char *find_lack_of_huge_pages(const Plan *plan)
{
    const SliceSupport *slicing = &plan->target_kind->slicing;
    const Variant *baseline = plan->variants->pdata[0];
    FOR_EACH_POOL (pool, slicing->shares_kernel ? baseline->page_sizes : controller_page_sizes()) {
        int64_t need = 0;
        unsigned users = 0;
        FOR_EACH (const Variant, variant, plan->variants) {
            const VmSettings *vm = &variant->asked->vm;
            const int64_t page_kb =
                slicing->shares_kernel ? variant->expected.segment_page_kb : vm->backing_kb;
            if (page_kb != pool_page_kb(pool))
                continue;
            need += pages_to_hold(
                slicing->shares_kernel ? variant->segment_bytes : vm->memory_bytes, pool);
            users++;
        }
        const int64_t have = plan->target_kind->runs_on_controller
                                 ? controller_free_huge_pages(pool)
                                 : baseline->expected.pages[pool];
        if (users > 1 && need > have)
            return g_strdup_printf("the variants together need %s of %s, and the pool has fewer",
                                   format_count(need, "page").text, page_size_text(pool).text);
    }
    return NULL;
}

/* A VM holds its data in its own memory. On a shared kernel, each variant has a copy to cache. */
static char *find_lack_of_memory(Plan *plan, int64_t memory_bytes)
{
    const bool shares_kernel = plan->target_kind->slicing.shares_kernel;
    const int64_t have = memory_bytes ?: controller_free_bytes();
    /* The controller's free memory already leaves out its pools. */
    const Variant *baseline = plan->variants->pdata[0];
    double need = 0;
    for (Pool pool = 0; memory_bytes && pool < POOL_COUNT; pool++)
        need += (double)MAX(baseline->expected.pages[pool], 0) * pool_page_kb(pool) * KIB;
    FOR_EACH (const Variant, variant, plan->variants) {
        const VmSettings *vm = &variant->asked->vm;
        if (shares_kernel ? !variant->expected.segment_is_in_pool
                          : vm->backing_kb <= controller_page_sizes()->base_kb)
            need += (double)(shares_kernel ? variant->segment_bytes : vm->memory_bytes);
    }
    const double count = plan->variants->len;
    plan->cacheable_bytes = (int64_t)((USABLE_MEMORY_SHARE * (double)have - need) / count);
    const int64_t data = shares_kernel ? estimate_table_bytes(largest_scale(plan->matrix)) : 0;
    if (data <= plan->cacheable_bytes)
        return NULL;
    return g_strdup_printf(
        "the variants together need about %s of memory, and %s is available",
        format_size((int64_t)((need + count * (double)data) / USABLE_MEMORY_SHARE)).text,
        format_size(have).text);
}

static char *find_lack_of_disk(const Plan *plan)
{
    if (!plan->target_kind->runs_on_controller || plan->target_kind->overlays_data)
        return NULL;
    g_autofree char *folder = cache_kind_folder(CACHE_DATA);
    const int64_t need = plan->variants->len * estimate_data_bytes(largest_scale(plan->matrix));
    if (need <= free_bytes(folder))
        return NULL;
    return g_strdup_printf("a copy of the data for each variant needs about %s of disk",
                           format_size(need).text);
}

bool plan_fit_slices(Plan *plan, int64_t memory_bytes, GError **error)
{
    if (!plan->slice_ms)
        return true;
    g_autofree char *lack = find_lack_of_memory(plan, memory_bytes)
                                ?: find_lack_of_huge_pages(plan) ?: find_lack_of_disk(plan);
    return !lack || plan_forgo_slices(plan, lack, error) ||
           error_reclassify(error, ERROR_NOT_READY);
}

bool plan_forgo_slices(Plan *plan, const char *clause, GError **error)
{
    if (plan->slice_ms && plan->matrix->slice_mode == SLICE_FIXED)
        return fail(error, ERROR_INPUT, "the rounds cannot be sliced, because %s" HINT SET_OFF,
                    clause);
    if (plan->slice_ms)
        leave_off(plan, clause);
    return true;
}

unsigned plan_instance_count(const Plan *plan)
{
    return plan->slice_ms ? plan->variants->len : 1;
}
