#include "target/builds.h"

#include "base/message.h"
#include "base/text.h"
#include "pgbuild/local_tools.h"
#include "target/software.h"
#include "yaml/yaml_file.h"

struct Builds {
    Sources *sources;
    GHashTable *images; /* a recipe's hash -> Image */
    GPtrArray *made;    /* PostgresBuild */
};

Builds *builds_open(const Plan *plan, const char *scratch, GError **error)
{
    g_autoptr(Builds) builds = g_new(Builds, 1);
    *builds = (Builds){
        .sources = sources_new(scratch),
        .images =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)image_free),
        .made = list_new(postgres_build_free),
    };
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build && !sources_check(builds->sources, variant->asked->build, error))
            return NULL;
    return g_steal_pointer(&builds);
}

const Image *builds_image(Builds *builds, const Recipe *recipe, Accel accel, GError **error)
{
    g_autofree char *sha256 = recipe_sha256(recipe);
    Image *image = g_hash_table_lookup(builds->images, sha256);
    if (image)
        return image;
    image = image_get(recipe, &(ImageOptions){.accel = accel}, error);
    if (image)
        g_hash_table_insert(builds->images, g_steal_pointer(&sha256), image);
    return image;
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
    const BuildRequest request = {variant->name, builds->sources, settings, toolchain, installed};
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
    return toolchain ? g_strdup_printf("%s, in the toolchain %.12s of %s", compiler,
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

void builds_describe(Target *target, const Plan *plan)
{
    warn_if_identical(target, plan);
    note_compilers(target, plan);
}
