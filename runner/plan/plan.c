#include "plan/plan.h"

#include "base/process.h"
#include "base/text.h"
#include "config/recipe.h"
#include "plan/plan_checks.h"
#include "plan/pooler_checks.h"

#define MOST_TRIALS 100000
#define MOST_MEASUREMENTS 10000 /* the limit for one trial */
#define MOST_SETTINGS 100000    /* the limit for all variants together */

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

/* The limit bounds memory, since each variant copies the top's settings and those of its levels. */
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

/* The state of planning while it adds the variants. */
typedef struct {
    Plan *plan;
    Mistakes *mistakes;
    const Platform *native; /* the platform of the host, or else of the controller */
    GHashTable *recipes; /* the loaded recipes, by path and kernel; NULL for one with a mistake */
} Planner;

static void recipe_free_if_any(Recipe *recipe)
{
    g_clear_pointer(&recipe, recipe_free);
}

static const Recipe *recipe_of(Planner *planner, const Settings *asked)
{
    g_autofree char *key = g_strjoin("\n", asked->recipe ?: "", asked->kernel.source, NULL);
    if (!g_hash_table_contains(planner->recipes, key))
        g_hash_table_insert(planner->recipes, g_strdup(key),
                            recipe_load_with(asked->recipe, &asked->kernel, planner->native,
                                             mistakes_next(planner->mistakes)));
    return g_hash_table_lookup(planner->recipes, key);
}

/* Tells whether an image runs Debian's own server, which a recipe can replace in several ways. */
static bool has_packaged_server(const Recipe *recipe)
{
    FOR_EACH (const RecipeFile, file, recipe->files)
        if (g_str_has_prefix(file->destination, "/usr/lib/postgresql"))
            return false;
    return !recipe->base && !recipe->script && recipe->sources->len == 0;
}

/* VMs can be emulated, so their first recipe decides. All variants then share one pgbench. */
static void take_platform(Planner *planner, Variant *variant, const Recipe *recipe)
{
    Plan *plan = planner->plan;
    const bool can_emulate = plan->target_kind->starts_vms;
    variant->platform = recipe->platform;
    if (can_emulate && plan->variants->len == 0)
        plan->platform = recipe->platform;
    if (recipe->platform == plan->platform)
        return;
    const Node *image = node_get(variant->source, "image");
    error_set_at(mistakes_next(planner->mistakes), (image ?: recipe->document)->at,
                 "the image %s is for %s, but %s %s" HINT "%s", recipe->name,
                 recipe->platform->name,
                 can_emulate ? "the baseline's is for" : "the host's `architecture` is",
                 plan->platform->name,
                 can_emulate ? "run a campaign for each architecture"
                             : "correct the host file, or use a recipe without `architecture`");
}

static void check_recipe(Planner *planner, Variant *variant)
{
    const Settings *asked = variant->asked;
    const TargetKind *kind = variant->target_kind;
    const Recipe *recipe = kind->boots ? recipe_of(planner, asked) : NULL;
    if (!recipe)
        return;
    take_platform(planner, variant, recipe);
    variant_expect_kernel(variant, kind->runs_image ? &recipe->kernel : &asked->kernel);
    if (recipe->base && asked->build)
        error_set_at(mistakes_next(planner->mistakes), asked->build->at,
                     "%s builds PostgreSQL for an adopted disk, whose libraries no lock lists" HINT
                     "use an image made from packages, or install the server in the disk and set "
                     "`bindir`",
                     variant->name);
    if (kind->runs_image && !asked->build && !asked->bindir && has_packaged_server(recipe))
        variant->packaged_version = recipe->postgres;
    if (kind->runs_image)
        variant_check_packaged_pooler(variant, recipe, mistakes_next(planner->mistakes));
}

static bool has_flawed_part(const Matrix *matrix, const GPtrArray *levels)
{
    FOR_EACH (const Node, level, levels)
        if (g_ptr_array_find(matrix->flawed, level, NULL))
            return true;
    return g_ptr_array_find(matrix->flawed, matrix->top, NULL);
}

/* Tells whether a mistake lies in the keys that choose the variant's server. */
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

/* If the top or a level has a mistake, only the checks that cannot follow from it are made. */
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
    g_autoptr(Variant) variant = variant_new(matrix, kind, planner->native, levels,
                                             is_flawed ? NULL : mistakes_next(mistakes));
    if (!variant || (is_flawed && server_is_unknown(matrix, variant)))
        return;

    check_recipe(planner, variant);
    g_autofree char *revision = variant_revise_guess(variant, is_flawed);
    if (revision)
        strings_add_once(planner->plan->warnings, revision);
    const bool has_sound_cmdline = !kind->boots || variant_check_cmdline(variant, mistakes);
    if (!is_flawed)
        variant_check_server(matrix, variant, mistakes);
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
    g_autoptr(GPtrArray) combinations = matrix_combinations(matrix, mistakes_next(mistakes));
    if (!combinations || !check_setting_count(matrix, combinations->len, mistakes_next(mistakes)) ||
        !check_only(matrix, combinations, only, mistakes_next(mistakes)))
        return;

    g_autoptr(GHashTable) recipes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)recipe_free_if_any);
    Planner planner = {plan, mistakes, plan->platform, recipes};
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

/* A campaign under --only must be planned just as its saved matrix will be when it is resumed. */
static void drop_unused_workloads(Plan *plan)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (Workload, workload, variant->workloads)
            g_hash_table_add(used, workload);
    GPtrArray *workloads = plan->matrix->workloads;
    for (unsigned i = workloads->len; i-- > 0;)
        if (!g_hash_table_contains(used, workloads->pdata[i]))
            g_ptr_array_remove_index(workloads, i);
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

static bool check_measurement_count(const Plan *plan, GError **error)
{
    const Variant *baseline = plan->variants->pdata[0];
    int64_t count = 0;
    FOR_EACH (const Workload, workload, baseline->workloads)
        count += (int64_t)workload->scales->len * workload->clients->len * workload->repeats;
    return count <= MOST_MEASUREMENTS ||
           fail_at(error, plan->matrix->declared->at,
                   "a trial would have more than %d measurements" HINT
                   "it has one for each scale, client count and repeat of each workload",
                   MOST_MEASUREMENTS);
}

static void describe_confs(Plan *plan)
{
    const GPtrArray *confs = plan->matrix->confs;
    FOR_EACH (const PostgresConf, conf, confs) {
        g_autoptr(GPtrArray) applied = g_ptr_array_new();
        FOR_EACH (const Variant, variant, plan->variants)
            if (postgres_conf_of(confs, variant->source) == conf)
                g_ptr_array_add(applied, variant->source);
        if (applied->len > 0)
            postgres_conf_describe(conf, applied, plan->conditions);
    }
}

Plan *plan_new(Matrix *matrix, const TargetRequest *target, const char *const *only, int64_t seed,
               Mistakes *mistakes)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .matrix = matrix,
        .target_kind = target->kind,
        .platform = target->host ? target->host->platform : controller_platform(),
        .variants = list_new(variant_free),
        .seed = seed,
        .needs_perf = matrix->profile_rounds > 0,
        .warnings = list_new(g_free),
        .conditions = pairs_new(),
    };
    if (matrix->variants_unknown || mistakes_overflow(mistakes))
        return plan;
    plan_drop_inapplicable(plan, mistakes_next(mistakes));
    add_variants(plan, only, mistakes);
    if (mistakes_count(mistakes) == 0)
        drop_unused_workloads(plan);
    plan_check_scripts(plan, mistakes);
    plan_check_pooler_is_used(plan, mistakes_next(mistakes));
    check_trial_count(plan, mistakes_next(mistakes));
    if (mistakes_count(mistakes) > 0 || !plan_resolve_sizes(plan, mistakes_next(mistakes)) ||
        !check_measurement_count(plan, mistakes_next(mistakes)))
        return plan;
    describe_confs(plan);
    plan_warn_of_variants(plan);
    plan_choose_slices(plan, mistakes);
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
