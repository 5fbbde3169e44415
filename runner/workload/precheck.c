#include "workload/precheck.h"

#include "base/text.h"
#include "plan/pooler_checks.h"
#include "postgres/pooler.h"
#include "workload/driver.h"

static void check_workloads(const Matrix *matrix, Programs programs, int packaged_version,
                            Mistakes *mistakes)
{
    for (WorkloadKind kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) workloads = g_ptr_array_new();
        FOR_EACH (Workload, workload, matrix->workloads)
            if (workload->kind == kind)
                g_ptr_array_add(workloads, workload);
        if (driver_for(kind)->precheck)
            driver_for(kind)->precheck(workloads, programs, packaged_version, mistakes);
    }
}

/* Returns NULL if the variant's server is not installed yet. */
static const char *bindir_of(const Variant *variant, const char *usual)
{
    return variant->asked->build ? NULL : variant->asked->bindir ?: usual;
}

void precheck_installed(const Plan *plan, Shell *shell, const char *bindir, Mistakes *mistakes)
{
    g_autoptr(GPtrArray) folders = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        if (bindir_of(variant, bindir))
            strings_add_once(folders, bindir_of(variant, bindir));
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) variants = g_ptr_array_new();
        FOR_EACH (Variant, variant, plan->variants)
            if (streq(bindir_of(variant, bindir), folder))
                g_ptr_array_add(variants, variant);
        settings_check_installed((Programs){shell, folder}, variants, mistakes);
    }

    const char *of_baseline =
        plan->variants->len > 0 ? bindir_of(plan->variants->pdata[0], bindir) : NULL;
    if (of_baseline)
        check_workloads(plan->matrix, (Programs){shell, of_baseline}, 0, mistakes);
}

bool precheck_pooler(const Plan *plan, Shell *shell, Mistakes *mistakes)
{
    g_autofree char *version = plan_has_pooler(plan) ? pooler_version(shell, NULL) : NULL;
    if (version && *version)
        FOR_EACH (const Variant, variant, plan->variants)
            variant_check_pooler_version(variant, version, mistakes_next(mistakes));
    return !streq(version, "");
}

void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes)
{
    settings_check_packaged(plan->variants, mistakes);
    const int version =
        plan->variants->len > 0 ? known_packaged_version(plan->variants->pdata[0]) : 0;
    if (version)
        check_workloads(plan->matrix, (Programs){.bindir = bindir}, version, mistakes);
}
