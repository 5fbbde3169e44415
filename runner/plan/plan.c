#include "plan/plan.h"

#include "base/process.h"
#include "base/text.h"
#include "config/recipe.h"
#include "config/yaml_file.h"
#include "plan/applicable.h"
#include "plan/builds.h"
#include "plan/resolve.h"
#include "plan/sizes.h"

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

static bool add_variants(Plan *plan, const char *const *only, GError **error)
{
    Matrix *matrix = plan->matrix;
    g_autoptr(GPtrArray) combinations = all_combinations(matrix->factors, error);
    if (!combinations || !check_setting_count(matrix, combinations->len, error) ||
        !check_only(matrix, combinations, only, error))
        return false;

    FOR_EACH (const GPtrArray, levels, combinations) {
        g_autofree char *name = variant_name(levels);
        if (matrix_excludes(matrix, levels))
            continue;
        if (only && *only && !g_strv_contains(only, name)) {
            matrix_exclude(matrix, levels);
            continue;
        }
        if (!levels_check_applicable(matrix, levels, error))
            return false;
        Variant *variant = variant_new(matrix, levels, error);
        if (!variant)
            return false;
        g_ptr_array_add(plan->variants, variant);
        if (matrix->target == TARGET_VM && !variant_check_fits_vm(variant, error))
            return false;
        FOR_EACH (const char, warning, variant->warnings)
            strings_add_once(plan->warnings, warning);
    }
    return plan->variants->len > 0 ||
           fail_at(error, matrix->exclude->at,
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

static bool check_recipes(const Plan *plan, GError **error)
{
    if (plan->matrix->target == TARGET_LOCAL)
        return true;
    g_autoptr(GPtrArray) checked = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants) {
        const Settings *asked = variant->asked;
        g_autofree char *use = g_strjoin("\n", asked->build ? "build" : "", asked->recipe ?: "",
                                         asked->kernel.source, NULL);
        if (strings_contain(checked, use))
            continue;
        strings_add_once(checked, use);
        g_autoptr(Recipe) recipe = recipe_load_with(asked->recipe, &asked->kernel, error);
        if (!recipe)
            return false;
        if (recipe->base && asked->build)
            return fail_at(
                error, asked->build->at,
                "%s builds PostgreSQL for an adopted disk, whose libraries no lock lists" HINT
                "use an image made from packages, or install the server in the disk and set "
                "`bindir`",
                variant->name);
    }
    return true;
}

static bool check_clients(const Plan *plan, GError **error)
{
    int clients = 0;
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        FOR_EACH_VALUE (const int, count, workload->clients)
            clients = MAX(clients, *count);

    FOR_EACH (const Variant, variant, plan->variants) {
        const Node *setting = variant_setting(variant, "postgres", "max_connections");
        int64_t allowed = DEFAULT_MAX_CONNECTIONS;
        if ((!setting || parse_integer(setting->text, &allowed)) && clients > allowed)
            return fail_at(error, (setting ?: node_get(plan->matrix->document, "workloads"))->at,
                           "a workload has %d clients, but the server of %s admits %d" HINT
                           "set `postgres: {max_connections: %d}`",
                           clients, variant->name, (int)allowed, clients);
    }
    return true;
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

Plan *plan_new(Matrix *matrix, const char *const *only, int64_t seed, GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){
        .matrix = matrix,
        .variants = list_new(variant_free),
        .seed = seed,
        .warnings = list_new(g_free),
        .conditions = pairs_new(),
    };
    if (!plan_drop_inapplicable(plan, error) || !add_variants(plan, only, error) ||
        !check_trial_count(plan, error) || !check_recipes(plan, error) ||
        !check_clients(plan, error) || !plan_resolve_sizes(plan, error) ||
        !check_measurement_count(matrix, error) || !plan_check_builds(plan, error))
        return NULL;
    warn_of_twins(plan);
    plan->schedule = schedule_new(plan->variants, matrix->rounds, seed);
    return g_steal_pointer(&plan);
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
