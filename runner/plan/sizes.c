/* Turns each workload's `size` into pgbench's scales. */
#include "plan/plan.h"

#include <math.h>

#include "base/text.h"
#include "plan/resolve.h"

/* Each unit of scale adds this much to pgbench's tables and indexes. */
#define BYTES_PER_SCALE (15 * MIB)

/* Only equal data can be compared, so a relative size cannot follow each variant's own buffers. */
static void warn_of_differing_buffers(Plan *plan, const Workload *workload)
{
    const Variant *baseline = plan->variants->pdata[0];
    const int64_t buffers = shared_buffers_bytes(baseline->asked);
    g_autofree char *warning = g_strdup_printf(
        "The size of the workload %s is relative to the buffers of %s, %s, for every variant.",
        workload->name, baseline->name, format_size(buffers).text);
    FOR_EACH (const Variant, variant, plan->variants)
        if (shared_buffers_bytes(variant->asked) != buffers)
            strings_add_once(plan->warnings, warning);
}

static void add_once(GArray *scales, int scale)
{
    FOR_EACH_VALUE (const int, earlier, scales)
        if (*earlier == scale)
            return;
    g_array_append_val(scales, scale);
}

static bool resolve_sizes(Plan *plan, Workload *workload, GError **error)
{
    const Variant *baseline = plan->variants->pdata[0];
    const double buffers = (double)shared_buffers_bytes(baseline->asked);
    g_array_set_size(workload->scales, 0);
    FOR_EACH_VALUE (const DataSize, size, workload->sizes) {
        const double bytes = (double)size->bytes + buffers * size->percent_of_buffers / 100;
        const double scale = fmax(round(bytes / BYTES_PER_SCALE), 1);
        if (scale > LARGEST_SCALE)
            return fail_at(error, node_get(workload->source, "size")->at,
                           "the workload %s is too large" HINT "its size can be up to %s",
                           workload->name, format_size(LARGEST_SCALE * BYTES_PER_SCALE).text);
        if (size->percent_of_buffers > 0)
            warn_of_differing_buffers(plan, workload);
        add_once(workload->scales, (int)scale);
    }
    return true;
}

bool plan_resolve_sizes(Plan *plan, GError **error)
{
    FOR_EACH (Workload, workload, plan->matrix->workloads)
        if (workload->sizes->len > 0 && !resolve_sizes(plan, workload, error))
            return false;
    return true;
}

bool plan_check_sizes_are_portable(const Plan *plan, GError **error)
{
    const Variant *baseline = plan->variants->pdata[0];
    if (plan->target_kind->has_chosen_memory ||
        !pairs_get(baseline->asked->shares, "shared_buffers"))
        return true;
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        FOR_EACH_VALUE (const DataSize, size, workload->sizes)
            if (size->percent_of_buffers > 0)
                return fail_at(error, node_get(workload->source, "size")->at,
                               "the size of the workload %s follows each machine's memory, but "
                               "machines that share a campaign need the same data" HINT
                               "give `size` or `shared_buffers` in bytes, such as 48GB",
                               workload->name);
    return true;
}
