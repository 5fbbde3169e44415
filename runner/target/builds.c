#include "target/builds.h"

#include "base/message.h"
#include "base/text.h"
#include "image/host_image.h"
#include "image/image_lock.h"
#include "pgbuild/local_tools.h"
#include "plan/pooler_checks.h"
#include "target/software.h"
#include "yaml/yaml_file.h"

struct Builds {
    Sources *sources;
    GHashTable *images; /* a recipe's hash, and for a host that of the VM's image -> Image */
    GPtrArray *made;    /* PostgresBuild */
    const char *kept_trees;
};

Builds *builds_open(const Plan *plan, const char *scratch, GError **error)
{
    g_autoptr(Builds) builds = g_new(Builds, 1);
    *builds = (Builds){
        .sources = sources_new(scratch),
        .images =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)image_free),
        .made = list_new(postgres_build_free),
        .kept_trees = plan->kept_trees,
    };
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build && !sources_check(builds->sources, variant->asked->build, error))
            return NULL;
    return g_steal_pointer(&builds);
}

Recipe *builds_recipe(const Plan *plan, const Variant *variant, GError **error)
{
    Recipe *recipe =
        recipe_load_with(variant->asked->recipe, &variant->asked->kernel, plan->platform, error);
    /* Variants without a pooler get the package too, or their images would differ as well. */
    if (recipe && plan_has_pooler(plan))
        recipe_add_package(recipe, POOLER_PACKAGE);
    return recipe;
}

static const Image *get_image(Builds *builds, const Recipe *recipe, const ImageOptions *options,
                              GError **error)
{
    g_autofree char *sha256 = recipe_sha256(recipe);
    g_autofree char *key =
        g_strconcat(sha256, options->vm_image ? options->vm_image->sha256 : NULL, NULL);
    Image *image = g_hash_table_lookup(builds->images, key);
    if (image)
        return image;
    image = image_get(recipe, options, error);
    if (image)
        g_hash_table_insert(builds->images, g_steal_pointer(&key), image);
    return image;
}

const Image *builds_image(Builds *builds, const Recipe *recipe, Accel accel, GError **error)
{
    return get_image(builds, recipe, &(ImageOptions){.accel = accel}, error);
}

const Image *builds_host_image(Builds *builds, const Recipe *recipe, const Image *vm_image,
                               GError **error)
{
    /* No VM takes part in this build, so none need be tried for an accelerator. */
    const ImageOptions options = {
        .accel = ACCEL_EMULATED, .image_kind = &host_image_kind, .vm_image = vm_image};
    return get_image(builds, recipe, &options, error);
}

bool builds_check_perf_image(const Image *with_perf, const Image *image, GError **error)
{
    return streq(with_perf->kernel_release, image->kernel_release) ||
           fail(error, ERROR_NOT_READY,
                "the image %s has Linux %s, so it cannot profile %s, which has %s" HINT
                "add " PERF_PACKAGE " to the recipe's `packages`, and start a new campaign",
                with_perf->name, with_perf->kernel_release, image->name, image->kernel_release);
}

/* Leaves `bindir` NULL unless the variant adds extensions to a server of this machine. */
static bool find_installed(const Variant *variant, char **bindir, GError **error)
{
    if (build_compiles_server(variant->asked->build))
        return true;
    *bindir = g_strdup(variant->asked->bindir) ?: controller_bindir(error);
    return *bindir != NULL;
}

bool builds_check_local_tools(const Variant *variant, GError **error)
{
    g_autofree char *installed = NULL;
    return find_installed(variant, &installed, error) &&
           local_tools_check(variant->asked->build, installed, error);
}

const PostgresBuild *builds_get(Builds *builds, const Variant *variant, const Recipe *recipe,
                                const Image *image, GError **error)
{
    const BuildSettings *settings = variant->asked->build;
    g_autofree char *installed = NULL;
    g_autoptr(Toolchain) toolchain = image ? toolchain_get(recipe, image, settings, error) : NULL;
    if (image ? !toolchain : !find_installed(variant, &installed, error))
        return NULL;
    const BuildRequest request = {variant->name, builds->sources, settings,
                                  toolchain,     installed,       builds->kept_trees};
    PostgresBuild *build = postgres_build_get(&request, error);
    if (build)
        g_ptr_array_add(builds->made, build);
    return build;
}

void builds_close(Builds *builds)
{
    g_ptr_array_unref(builds->made);
    g_hash_table_unref(builds->images);
    sources_free(builds->sources);
    g_free(builds);
}

bool builds_check_sources(const Plan *plan, GError **error)
{
    bool any = false;
    FOR_EACH (const Variant, variant, plan->variants)
        any |= variant->asked->build != NULL;
    if (!any)
        return true;
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Builds) builds = workspace ? builds_open(plan, workspace->scratch, error) : NULL;
    return builds != NULL;
}

/* Returns a text that is equal for two builds with the same server and the same extensions. */
static char *programs_of(const json_t *build)
{
    GString *text = g_string_new(json_get_text(build, "server_sha256"));
    json_t *extensions = json_object_get(build, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at))
        g_string_append(text, json_get_text(json_object_iter_value(at), "files_sha256"));
    return g_string_free(text, false);
}

static void warn_if_identical(Target *target, const Plan *plan)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Variant, variant, plan->variants) {
        const json_t *build = target->ops->system_of(target, variant)->build;
        if (!build)
            continue;
        char *programs = programs_of(build);
        Variant *first = g_hash_table_lookup(firsts, programs) ?: variant;
        g_hash_table_insert(firsts, programs, first);
        g_autofree char *asked_first = yaml_format(node_get(first->source, "build"));
        g_autofree char *asked = yaml_format(node_get(variant->source, "build"));
        if (streq(asked, asked_first))
            continue;
        strings_add(plan->warnings,
                    "%s and %s differ in `build`, but run the very same postgres%s. Only a change "
                    "to a module of PostgreSQL or to the catalog can show.",
                    first->name, variant->name,
                    variant->asked->build->extensions->len ? " and the same extensions" : "");
        say_warning("%s", (const char *)plan->warnings->pdata[plan->warnings->len - 1]);
    }
}

static char *describe_compiler(const json_t *build)
{
    const json_t *toolchain = json_object_get(build, "toolchain");
    const char *compiler = json_get_text(build, "compiler");
    const char *cross = json_object_get(toolchain, "cross_compiles_on") ? "cross " : "";
    return toolchain ? g_strdup_printf("%s, in the %stoolchain %.12s of %s", compiler, cross,
                                       json_get_text(toolchain, "sha256"),
                                       json_get_text(toolchain, "resolved_on"))
                     : g_strdup_printf("%s, of this machine", compiler);
}

static void note_compilers(Target *target, const Plan *plan)
{
    g_autoptr(GPtrArray) users = pairs_new(); /* a compiler, and the variants that it built */
    unsigned count = 0;
    FOR_EACH (const Variant, variant, plan->variants) {
        const json_t *build = target->ops->system_of(target, variant)->build;
        if (!build)
            continue;
        g_autofree char *compiler = describe_compiler(build);
        const char *others = pairs_get(users, compiler);
        g_autofree char *names = g_strconcat(others ?: "", others ? ", " : "", variant->name, NULL);
        pairs_set(users, compiler, names);
        count++;
    }
    const bool is_shared = users->len == 1 && count == plan->variants->len;
    FOR_EACH (const Pair, group, users) {
        g_autofree char *name =
            g_strconcat("compiler", is_shared ? NULL : " of ", group->value, NULL);
        pairs_set(plan->conditions, name, group->name);
    }
}

static char *find_version_gaps(const System *a, const System *b)
{
    g_autoptr(json_t) first = json_load_file(a->lock, 0, NULL);
    g_autoptr(json_t) second = json_load_file(b->lock, 0, NULL);
    return lock_version_gaps(first, second);
}

/* Each kernel has an image of its own, and the mirror may have moved on between their builds. */
static void warn_of_version_gaps(Target *target, const Plan *plan)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Variant, variant, plan->variants) {
        const char *recipe = variant->asked->recipe ?: "";
        const System *system = target->ops->system_of(target, variant);
        const System *first = g_hash_table_lookup(firsts, recipe) ?: system;
        g_hash_table_insert(firsts, (char *)recipe, (System *)first);
        g_autofree char *gaps =
            streq(first->lock, system->lock) ? NULL : find_version_gaps(first, system);
        if (!gaps)
            continue;
        g_autofree char *warning =
            g_strdup_printf("the images %s and %s differ in more than the kernel: %s; `labrun "
                            "image build --rebuild --kernel ...` renews each",
                            first->name, system->name, gaps);
        if (!strings_contain(plan->warnings, warning))
            say_warning("%s", warning);
        strings_add_once(plan->warnings, warning);
    }
}

void builds_describe(Target *target, const Plan *plan)
{
    if (plan->target_kind->runs_image)
        warn_of_version_gaps(target, plan);
    warn_if_identical(target, plan);
    note_compilers(target, plan);
}
