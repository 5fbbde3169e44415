#include "workload/precheck.h"

#include "base/cache.h"
#include "base/digest.h"
#include "base/text.h"
#include "plan/pooler_checks.h"
#include "postgres/pooler.h"
#include "target/builds.h"
#include "target/software.h"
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

/* A server is known by its package, so images that share it share its answers. */
static char *catalog_key(const char *lock_path, int version)
{
    g_autoptr(json_t) lock = json_load_file(lock_path, 0, NULL);
    g_autofree char *name = g_strdup_printf("postgresql-%d", version);
    const json_t *packages = json_object_get(lock, "packages");
    g_autoptr(Digest) digest = digest_new();
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *package = json_array_get(packages, i);
        if (!streq(json_get_text(package, "name"), name))
            continue;
        digest_add(digest, json_get_text(package, "sha256"));
        return digest_key(digest, "settings");
    }
    return NULL;
}

bool precheck_remember_settings(const Variant *variant, const System *system, PGconn *connection,
                                GError **error)
{
    g_autofree char *key =
        variant->packaged_version ? catalog_key(system->lock, variant->packaged_version) : NULL;
    g_autofree char *text = key ? setting_catalog_query(connection, error) : NULL;
    if (text)
        cache_remember(key, text);
    return !key || text;
}

/* Returns NULL unless the variant's image is built, and its server has been started. */
static SettingCatalog *recall_settings(const Plan *plan, const Variant *variant)
{
    g_autoptr(Recipe) recipe = builds_recipe(plan, variant, NULL);
    g_autoptr(Image) image = recipe && image_is_cached(recipe)
                                 ? image_get(recipe, &(ImageOptions){.is_unused = true}, NULL)
                                 : NULL;
    g_autofree char *key = image ? catalog_key(image->lock, variant->packaged_version) : NULL;
    g_autofree char *text = key ? cache_recall(key) : NULL;
    return text ? setting_catalog_parse(text) : NULL;
}

/* A recipe has the same server with every kernel, so the first answer for it will do. */
static void check_settings_of_recipe(const Plan *plan, const GPtrArray *variants,
                                     Mistakes *mistakes)
{
    const Variant *first = variants->pdata[0];
    g_autoptr(SettingCatalog) remembered = recall_settings(plan, first);
    g_autofree char *twin = controller_bindir_of(first->packaged_version);
    settings_check_packaged(twin, remembered, variants, mistakes);
}

static void check_packaged_settings(const Plan *plan, Mistakes *mistakes)
{
    g_autoptr(GPtrArray) recipes = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->packaged_version)
            strings_add_once(recipes, variant->asked->recipe ?: "");
    FOR_EACH (const char, recipe, recipes) {
        g_autoptr(GPtrArray) variants = g_ptr_array_new();
        FOR_EACH (Variant, variant, plan->variants)
            if (variant->packaged_version && streq(variant->asked->recipe ?: "", recipe))
                g_ptr_array_add(variants, variant);
        check_settings_of_recipe(plan, variants, mistakes);
    }
}

void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes)
{
    check_packaged_settings(plan, mistakes);
    const Variant *baseline = plan->variants->len > 0 ? plan->variants->pdata[0] : NULL;
    const int version = baseline ? baseline->packaged_version : 0;
    g_autofree char *twin = version ? controller_bindir_of(version) : NULL;
    if (version)
        check_workloads(plan->matrix, (Programs){.bindir = twin ?: bindir}, version, mistakes);
}
