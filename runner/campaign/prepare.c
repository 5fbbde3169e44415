#include "campaign/prepare.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "config/workload_command.h"
#include "plan/plan.h"
#include "target/builds.h"
#include "trial/fault.h"

/* A data set of up to this scale loads in a minute or so. */
#define SMALL_SCALE 20

static const System *system_of(const Preparation *preparation, const Variant *variant)
{
    return preparation->target->ops->system_of(preparation->target, variant);
}

void preparation_end_boot(Preparation *preparation)
{
    preparation->target->ops->stop(preparation->target, FIRST_INSTANCE);
    preparation->shell = NULL;
}

bool preparation_boot(Preparation *preparation, const Variant *variant, GError **error)
{
    const System *system = system_of(preparation, variant);
    if (preparation->shell && streq(system_of(preparation, preparation->booted)->id, system->id) &&
        streq(system_of(preparation, preparation->booted)->filesystem, system->filesystem) &&
        preparation->booted->asked->vm.memory_bytes >= variant->asked->vm.memory_bytes)
        return true;

    preparation_end_boot(preparation);
    if (variant->target_kind->boots)
        progress("preparing: booting %s", system->name);
    const BootRequest request = preparation_request(variant, preparation->console_log);
    preparation->booted = variant;
    preparation->shell = preparation->target->ops->boot(preparation->target, &request, error);
    return preparation->shell || console_explain(preparation->console_log, false, error);
}

static bool ensure_data(Preparation *preparation, const Variant *variant, const DataSet *set,
                        GError **error)
{
    Target *target = preparation->target;
    g_autofree char *key = dataset_key(set);
    /* Claiming reads the whole data set, so each set is claimed only once. */
    if (strings_contain(preparation->ready_data, key))
        return true;
    strings_add_once(preparation->ready_data, key);
    bool exists;
    if (!target->ops->claim_data(target, key, &exists, error))
        return false;
    if (exists)
        return true;
    if (!preparation_boot(preparation, variant, error))
        return false;

    progress("preparing: loading the data set of scale %d%s%s, once", set->scale,
             set->setup ? " with " : "", set->setup ? set->setup->path : "");
    if (dataset_load(set, target, preparation->shell, preparation->server_log, error))
        return true;
    return console_explain(preparation->console_log, true, error);
}

/*
 * The servers are checked on a data set that the campaign needs anyway, unless loading that set
 * would keep the user waiting long for the refusal of a mistake.
 */
static int scale_for_checking(const Matrix *matrix)
{
    int smallest = G_MAXINT;
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            if (!workload->setup && !workload_has_setup_command(workload))
                smallest = MIN(smallest, *scale);
    return smallest <= SMALL_SCALE ? smallest : 1;
}

static bool check_variant(Preparation *preparation, const Matrix *matrix, VariantSurvey *survey,
                          GError **error)
{
    const Variant *variant = survey->variant;
    Target *target = preparation->target;
    DataSet set = dataset_for(target, variant, NULL, scale_for_checking(matrix));
    /* The variant's settings may name an access method that only a workload's setup creates. */
    g_autoptr(GPtrArray) no_settings = pairs_new();
    set.settings = no_settings;
    if (!ensure_data(preparation, variant, &set, error) ||
        !survey_server(preparation, survey, &set, error))
        return false;
    limits_note_unused_page_size(survey, preparation->varied);
    return survey_filesystem(preparation, survey, error) &&
           target->ops->check_fits(target, variant, error);
}

static bool load_workloads(Preparation *preparation, const Variant *variant, GError **error)
{
    FOR_EACH (const Workload, workload, variant->workloads) {
        FOR_EACH_VALUE (const int, scale, workload->scales) {
            const DataSet set = dataset_for(preparation->target, variant, workload, *scale);
            if (!ensure_data(preparation, variant, &set, error))
                return false;
        }
    }
    return true;
}

/* Planning could only guess the base pages of a kernel that it did not have. */
static bool learn_page_sizes(const Preparation *preparation, const Plan *plan, GError **error)
{
    FOR_EACH (Variant, variant, plan->variants) {
        const char *kernel = system_of(preparation, variant)->kernel_file;
        if (!kernel || !variant->base_page_is_guess)
            continue;
        const PageSizes *sizes = page_sizes_of_kernel(variant->platform, kernel, error);
        if (!sizes || !variant_set_page_sizes(variant, sizes, error))
            return false;
    }
    return true;
}

static bool prepare_variants(Preparation *preparation, Plan *plan, GError **error)
{
    g_autoptr(GArray) surveys = g_array_new(false, false, sizeof(VariantSurvey));
    g_array_set_clear_func(surveys, (GDestroyNotify)variant_survey_clear);
    FOR_EACH (Variant, variant, plan->variants) {
        VariantSurvey survey = {.variant = variant};
        if (!survey_checksums_default(preparation, &survey, error))
            return false;
        g_array_append_val(surveys, survey);
    }
    defaults_settle_checksums(surveys);
    if (!survey_pgbench(preparation, plan->variants->pdata[0], error))
        return false;
    FOR_EACH_VALUE (VariantSurvey, survey, surveys)
        if (!check_variant(preparation, plan->matrix, survey, error))
            return false;
    if (!limits_check_levels(surveys, error))
        return false;
    defaults_describe(plan, surveys);
    limits_describe(plan, surveys);
    FOR_EACH (const Variant, variant, plan->variants)
        if (!load_workloads(preparation, variant, error))
            return false;
    return true;
}

bool campaign_prepare(Plan *plan, Target *target, const char *scratch, GError **error)
{
    g_autofree char *console_log = path_join(scratch, "preparation-console.log");
    g_autofree char *server_log = path_join(scratch, "preparation-server.log");
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    g_autoptr(GPtrArray) ready_data = list_new(g_free);
    Preparation preparation = {target, console_log, server_log, NULL, NULL, varied, ready_data};

    bool prepared =
        plan_check_carried_programs(plan, error) && target->ops->prepare(target, plan, error);
    if (prepared)
        builds_describe(target, plan);
    prepared = prepared && learn_page_sizes(&preparation, plan, error) &&
               plan_resolve_sizes(plan, error) && prepare_variants(&preparation, plan, error);
    preparation_end_boot(&preparation);
    return prepared && plan_fit_slices(plan, target->memory_bytes, error);
}
