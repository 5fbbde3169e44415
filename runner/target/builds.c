#include "target/builds.h"

#include "base/message.h"
#include "base/text.h"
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
        if (variant->asked->build && !sources_get(builds->sources, variant->asked->build, error))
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

const PostgresBuild *builds_get(Builds *builds, const Variant *variant, const Recipe *recipe,
                                const Image *image, GError **error)
{
    const BuildSettings *settings = variant->asked->build;
    Source *source = sources_get(builds->sources, settings, error);
    g_autoptr(Toolchain) toolchain = source && image ? toolchain_get(recipe, image, error) : NULL;
    if (!source || (image && !toolchain))
        return NULL;
    const BuildRequest request = {variant->name, settings, source, toolchain};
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

void builds_warn_if_identical(Target *target, const Plan *plan)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Variant, variant, plan->variants) {
        const json_t *build = target->ops->system_of(target, variant)->build;
        const char *server = json_get_text(build, "server_sha256");
        if (!server)
            continue;
        Variant *first = g_hash_table_lookup(firsts, server) ?: variant;
        g_hash_table_insert(firsts, (char *)server, first);
        g_autofree char *asked_first = yaml_format(node_get(first->source, "build"));
        g_autofree char *asked = yaml_format(node_get(variant->source, "build"));
        if (streq(asked, asked_first))
            continue;
        strings_add(plan->warnings,
                    "%s and %s differ in `build`, but run the very same postgres. Only a change to "
                    "a module or to the catalog can show.",
                    first->name, variant->name);
        say_warning("%s", (const char *)plan->warnings->pdata[plan->warnings->len - 1]);
    }
}
