#include "plan/plan.h"

#include "base/process.h"
#include "base/text.h"
#include "config/recipe.h"
#include "plan/applicable.h"
#include "plan/build_checks.h"
#include "plan/resolve.h"
#include "plan/script_checks.h"
#include "plan/sizes.h"
#include "yaml/yaml_file.h"

#define MOST_VARIANTS 1000
#define MOST_TRIALS 100000
#define MOST_MEASUREMENTS 10000 /* in one trial */
#define MOST_SETTINGS 100000    /* of all variants together */
#define DEFAULT_MAX_CONNECTIONS 100

static GPtrArray *combination(const Node *factors, unsigned number)
{
    GPtrArray *levels = g_ptr_array_new();
    for (unsigned i = factors->children->len; i-- > 0;) {
        const GPtrArray *choices = ((const Node *)factors->children->pdata[i])->children;
        g_ptr_array_insert(levels, 0, choices->pdata[number % choices->len]);
        number /= choices->len;
    }
    return levels;
}

/* Every choice of one level from each factor. The last factor changes fastest. */
static GPtrArray *all_combinations(const Node *factors, GError **error)
{
    unsigned count = 1;
    FOR_EACH (const Node, factor, factors->children) {
        count *= factor->children->len;
        if (count > MOST_VARIANTS) {
            error_set_at(error, factor->at,
                         "with the factor %s, the matrix has more than %d variants" HINT
                         "split it into smaller matrices",
                         factor->key, MOST_VARIANTS);
            return NULL;
        }
    }
    GPtrArray *combinations = list_new(g_ptr_array_unref);
    for (unsigned number = 0; number < count; number++)
        g_ptr_array_add(combinations, combination(factors, number));
    return combinations;
}

static bool check_only(const Matrix *matrix, const GPtrArray *combinations, const char *const *only,
                       GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    g_autoptr(GPtrArray) excluded = list_new(g_free);
    FOR_EACH (const GPtrArray, levels, combinations)
        g_ptr_array_add(matrix_excludes(matrix, levels) ? excluded : names, variant_name(levels));

    for (; only && *only; only++) {
        if (strings_contain(excluded, *only))
            return fail_at(error, matrix->exclude->at,
                           "--only names %s, which is excluded here" HINT
                           "add --set 'exclude=[]' to run it all the same",
                           *only);
        if (!strings_contain(names, *only)) {
            g_autofree char *hint = suggestion(*only, names, "variants");
            return fail(error, ERROR_INPUT, "--only: %s has no variant \"%s\"" HINT "%s",
                        matrix->document->at.file, *only, hint);
        }
    }
    return true;
}

/* Each variant gets a copy of the top's settings and of its levels'. */
static bool check_setting_count(const Matrix *matrix, unsigned variant_count, GError **error)
{
    int64_t count = variant_count * node_weight(matrix->top);
    FOR_EACH (const Node, factor, matrix->factors->children)
        count += variant_count / factor->children->len * node_weight(factor);
    return count <= MOST_SETTINGS ||
           fail_at(error, matrix->factors->at,
                   "the %u variants together have more than %d settings" HINT
                   "split the matrix into smaller ones",
                   variant_count, MOST_SETTINGS);
}

/* What planning needs beside the plan. */
typedef struct {
    Plan *plan;
    Mistakes *mistakes;
    GHashTable *recipes; /* each that was loaded, by its path and kernel; NULL for a flawed one */
} Planner;

static void recipe_free_if_any(Recipe *recipe)
{
    g_clear_pointer(&recipe, recipe_free);
}

static const Recipe *recipe_of(Planner *planner, const Settings *asked)
{
    g_autofree char *key = g_strjoin("\n", asked->recipe ?: "", asked->kernel.source, NULL);
    if (!g_hash_table_contains(planner->recipes, key))
        g_hash_table_insert(
            planner->recipes, g_strdup(key),
            recipe_load_with(asked->recipe, &asked->kernel, mistakes_next(planner->mistakes)));
    return g_hash_table_lookup(planner->recipes, key);
}

/* A recipe can bring a patched server in several ways. */
static bool has_packaged_server(const Recipe *recipe)
{
    FOR_EACH (const RecipeFile, file, recipe->files)
        if (g_str_has_prefix(file->destination, "/usr/lib/postgresql"))
            return false;
    return !recipe->base && !recipe->script && recipe->sources->len == 0;
}

static void check_recipe(Planner *planner, Variant *variant)
{
    const Settings *asked = variant->asked;
    const TargetKind *kind = variant->target_kind;
    const Recipe *recipe = kind->boots ? recipe_of(planner, asked) : NULL;
    if (!recipe)
        return;
    if (recipe->base && asked->build)
        error_set_at(mistakes_next(planner->mistakes), asked->build->at,
                     "%s builds PostgreSQL for an adopted disk, whose libraries no lock lists" HINT
                     "use an image made from packages, or install the server in the disk and set "
                     "`bindir`",
                     variant->name);
    if (kind->runs_image && !asked->build && !asked->bindir && has_packaged_server(recipe))
        variant->packaged_version = recipe->postgres;
}

static bool check_clients(const Matrix *matrix, const Variant *variant, GError **error)
{
    int clients = 0;
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, count, workload->clients)
            clients = MAX(clients, *count);

    const Node *setting = variant_setting(variant, "postgres", "max_connections");
    int64_t allowed = DEFAULT_MAX_CONNECTIONS;
    if ((!setting || parse_integer(setting->text, &allowed)) && clients > allowed)
        return fail_at(error, (setting ?: node_get(matrix->document, "workloads"))->at,
                       "a workload has %d clients, but the server of %s admits %d" HINT
                       "set `postgres: {max_connections: %d}`",
                       clients, variant->name, (int)allowed, clients);
    return true;
}

/* The server finds this only once it has a cluster, since each value is valid alone. */
static bool check_wal_level(const Variant *variant, GError **error)
{
    const Node *postgres = node_get(variant->source, "postgres");
    const Node *level = node_get(postgres, "wal_level");
    const bool has_usual_senders = !node_get(postgres, "max_wal_senders") &&
                                   !node_misspells(postgres, "max_wal_senders") &&
                                   !variant->asked->build && variant->asked->initdb->len == 0;
    if (level && g_ascii_strcasecmp(level->text, "minimal") == 0 && has_usual_senders)
        return fail_at(error, level->at,
                       "with wal_level minimal, the server of %s does not start while it allows "
                       "WAL senders" HINT "add `max_wal_senders: 0`",
                       variant->name);
    return true;
}

static bool has_flawed_part(const Matrix *matrix, const GPtrArray *levels)
{
    FOR_EACH (const Node, level, levels)
        if (g_ptr_array_find(matrix->flawed, level, NULL))
            return true;
    return g_ptr_array_find(matrix->flawed, matrix->top, NULL);
}

/* Whether a mistake lies in the keys that choose the variant's server. */
static bool server_is_unknown(const Matrix *matrix, const Variant *variant)
{
    for (const char *const *key = ARGV("image", "bindir", "build"); *key; key++)
        if (node_misspells(matrix->document, *key) || node_misspells(variant->source, *key))
            return true;
    const Settings *asked = variant->asked;
    const Node *build = node_get(variant->source, "build");
    return (node_get(variant->source, "image") && !asked->recipe) ||
           (node_get(variant->source, "bindir") && !asked->bindir) ||
           (build && build->kind != NODE_MAP && build->kind != NODE_EMPTY);
}

/* A variant with a flawed part is checked only for what cannot follow from that flaw. */
static void add_variant(Planner *planner, const GPtrArray *levels)
{
    const Matrix *matrix = planner->plan->matrix;
    const TargetKind *kind = planner->plan->target_kind;
    Mistakes *mistakes = planner->mistakes;
    FOR_EACH (const Node, level, levels)
        if (level->kind == NODE_TEXT || level->kind == NODE_LIST)
            return;
    if (!levels_check_applicable(planner->plan, levels, mistakes_next(mistakes)))
        return;
    const bool is_flawed = has_flawed_part(matrix, levels);
    g_autoptr(Variant) variant =
        variant_new(matrix, kind, levels, is_flawed ? NULL : mistakes_next(mistakes));
    if (!variant || (is_flawed && server_is_unknown(matrix, variant)))
        return;

    check_recipe(planner, variant);
    const bool has_sound_cmdline = !kind->boots || variant_check_cmdline(variant, mistakes);
    if (!is_flawed) {
        variant_check_build(variant, mistakes_next(mistakes));
        check_clients(matrix, variant, mistakes_next(mistakes));
        check_wal_level(variant, mistakes_next(mistakes));
    }
    if (!is_flawed && has_sound_cmdline && variant_resolve(variant, mistakes_next(mistakes)) &&
        kind->check_variant)
        kind->check_variant(variant, mistakes_next(mistakes));
    FOR_EACH (const char, warning, variant->warnings)
        strings_add_once(planner->plan->warnings, warning);
    g_ptr_array_add(planner->plan->variants, g_steal_pointer(&variant));
}

static void add_variants(Plan *plan, const char *const *only, Mistakes *mistakes)
{
    Matrix *matrix = plan->matrix;
    g_autoptr(GPtrArray) combinations = all_combinations(matrix->factors, mistakes_next(mistakes));
    if (!combinations || !check_setting_count(matrix, combinations->len, mistakes_next(mistakes)) ||
        !check_only(matrix, combinations, only, mistakes_next(mistakes)))
        return;

    g_autoptr(GHashTable) recipes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)recipe_free_if_any);
    Planner planner = {plan, mistakes, recipes};
    bool any_left = false;
    FOR_EACH (const GPtrArray, levels, combinations) {
        g_autofree char *name = variant_name(levels);
        if (matrix_excludes(matrix, levels))
            continue;
        if (only && *only && !g_strv_contains(only, name)) {
            matrix_exclude(matrix, levels);
            continue;
        }
        any_left = true;
        mistakes_set_variant(mistakes, name);
        if (!mistakes_overflow(mistakes))
            add_variant(&planner, levels);
    }
    mistakes_set_variant(mistakes, NULL);
    if (!any_left)
        error_set_at(mistakes_next(mistakes), matrix->exclude->at,
                     "exclude leaves no variant" HINT
                     "an entry excludes every variant that has all the levels it names");
}

static bool check_trial_count(const Plan *plan, GError **error)
{
    const Matrix *matrix = plan->matrix;
    if ((int64_t)matrix->rounds * plan->variants->len <= MOST_TRIALS)
        return true;
    return fail_at(error, (node_get(matrix->document, "rounds") ?: matrix->factors)->at,
                   "%d rounds of %u variants are more than %d trials" HINT
                   "lower `rounds`, or run fewer variants",
                   matrix->rounds, plan->variants->len, MOST_TRIALS);
}

static bool check_measurement_count(const Matrix *matrix, GError **error)
{
    int64_t count = 0;
    FOR_EACH (const Workload, workload, matrix->workloads)
        count += (int64_t)workload->scales->len * workload->clients->len * workload->repeats;
    return count <= MOST_MEASUREMENTS ||
           fail_at(error, node_get(matrix->document, "workloads")->at,
                   "a trial would have more than %d measurements" HINT
                   "it has one for each scale, client count and repeat of each workload",
                   MOST_MEASUREMENTS);
}

/* Equal for variants that differ only in settings that change nothing. */
static char *configuration_of(const Variant *variant)
{
    g_autoptr(Node) rest = node_copy(variant->source);
    for (const char *const *key = ARGV("cmdline", "append", "hugepages", "sysctl", "sysfs",
                                       "postgres", "sysv_hugetlb", "sysv_lock");
         *key; key++)
        node_remove(rest, *key);
    g_autofree char *rest_text = yaml_format(rest);

    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, rest_text);
    digest_add_applied(digest, &variant->applied);
    return digest_sha256(digest);
}

/* Meant in an A/A test; but an override, too, can erase what a factor varies. */
static void warn_of_twins(Plan *plan)
{
    g_autoptr(GPtrArray) names = pairs_new();
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autofree char *configuration = configuration_of(variant);
        const char *twin = pairs_get(names, configuration);
        if (twin)
            strings_add(plan->warnings,
                        "%s has the same configuration as %s: any difference between them is noise",
                        variant->name, twin);
        else
            pairs_set(names, configuration, variant->name);
    }
}

Plan *plan_new(Matrix *matrix, const TargetKind *target_kind, const char *const *only, int64_t seed,
               Mistakes *mistakes)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .matrix = matrix,
        .target_kind = target_kind,
        .variants = list_new(variant_free),
        .seed = seed,
        .warnings = list_new(g_free),
        .conditions = pairs_new(),
    };
    matrix->target = target_kind->starts_vms ? TARGET_VM : TARGET_OTHER;
    if (matrix->variants_unknown || mistakes_overflow(mistakes))
        return plan;
    plan_drop_inapplicable(plan, mistakes_next(mistakes));
    add_variants(plan, only, mistakes);
    plan_check_scripts(plan, mistakes);
    check_trial_count(plan, mistakes_next(mistakes));
    if (mistakes_count(mistakes) > 0 || !plan_resolve_sizes(plan, mistakes_next(mistakes)) ||
        !check_measurement_count(matrix, mistakes_next(mistakes)))
        return plan;
    plan_warn_of_builds(plan);
    warn_of_twins(plan);
    plan->schedule = schedule_new(plan->variants, matrix->rounds, seed);
    return plan;
}

RoundRange plan_rounds(const Plan *plan)
{
    return shard_rounds(plan->shard, (RoundRange){1, plan->matrix->rounds});
}

int plan_trial_count(const Plan *plan)
{
    return range_length(plan_rounds(plan)) * (int)plan->variants->len;
}

void plan_free(Plan *plan)
{
    g_clear_pointer(&plan->schedule, g_array_unref);
    g_ptr_array_unref(plan->variants);
    g_ptr_array_unref(plan->warnings);
    g_ptr_array_unref(plan->conditions);
    matrix_free(plan->matrix);
    g_free(plan);
}
