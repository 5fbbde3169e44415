#include "plan/capacity.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/estimate.h"
#include "plan/running_kernel.h"

/* A campaign that made its controller swap, or meet the OOM killer, would measure that instead. */
static void check_memory(const Plan *plan, GPtrArray *lacks, GPtrArray *fixes)
{
    const bool in_vms = plan->matrix->target == TARGET_VM;
    const int64_t need = estimate_memory_bytes(plan);
    const int64_t have = running_kernel_memory_bytes();
    if (have == 0 || need <= have)
        return;
    strings_add(lacks, "the largest %s needs %s of memory, and this machine has %s",
                in_vms ? "VM" : "server", format_size(need).text, format_size(have).text);
    strings_add(fixes, "lower the memory, as with --set %s=SIZE",
                in_vms ? "vm.memory" : "postgres.shared_buffers");
}

/* The data sets in the cache count as room: either they are the ones needed, or they can go. */
static void check_disk(const Plan *plan, GPtrArray *lacks, GPtrArray *fixes)
{
    g_autofree char *kind = cache_kind_folder(CACHE_DATA);
    const int64_t need = estimate_disk_bytes(plan);
    const int64_t unused = free_bytes(kind);
    const int64_t have = need <= unused ? unused : unused + tree_bytes(kind);
    if (need <= have)
        return;
    strings_add(lacks, "the data needs about %s of disk, and %s has room for %s",
                format_size(need).text, kind, format_size(have).text);
    strings_add(fixes, "point XDG_CACHE_HOME at a larger disk");
}

static void warn_of_too_few_cpus(const Plan *plan)
{
    int need = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        need = MAX(need, variant->asked->vm.cpus);
    if (plan->matrix->target == TARGET_VM && need > (int)g_get_num_processors())
        say_warning("the largest VM has %d CPUs, and this machine only %u: they will take turns",
                    need, g_get_num_processors());
}

bool controller_check_capacity(const Plan *plan, GError **error)
{
    if (plan->matrix->target == TARGET_HOST)
        return true;
    g_autoptr(GPtrArray) lacks = list_new(g_free);
    g_autoptr(GPtrArray) fixes = list_new(g_free);
    if (plan->matrix->has_quick && !plan->matrix->quick)
        strings_add(fixes, "add --quick for a small version");
    warn_of_too_few_cpus(plan);
    check_memory(plan, lacks, fixes);
    check_disk(plan, lacks, fixes);

    g_autofree char *cause = strings_join(lacks, "\n  ");
    g_autofree char *hint = strings_join(fixes, "; or ");
    return lacks->len == 0 ||
           fail(error, ERROR_NOT_READY, "this machine is too small for %s\n  %s" HINT "%s",
                plan->matrix->name, cause, hint);
}
