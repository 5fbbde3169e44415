#include "target/builds.h"

struct Builds {
    Sources *sources;
    GPtrArray *made; /* PostgresBuild */
};

Builds *builds_open(const Plan *plan, const char *scratch, GError **error)
{
    g_autoptr(Builds) builds = g_new(Builds, 1);
    *builds = (Builds){sources_new(scratch), list_new(postgres_build_free)};
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build && !sources_get(builds->sources, variant->asked->build, error))
            return NULL;
    return g_steal_pointer(&builds);
}

const PostgresBuild *builds_get(Builds *builds, const Variant *variant, const Recipe *recipe,
                                const Image *image, GError **error)
{
    const BuildSettings *settings = variant->asked->build;
    Source *source = sources_get(builds->sources, settings, error);
    g_autoptr(Toolchain) toolchain = source ? toolchain_get(recipe, image, error) : NULL;
    const BuildRequest request = {variant->name, settings, source, toolchain};
    PostgresBuild *build = toolchain ? postgres_build_get(&request, error) : NULL;
    if (build)
        g_ptr_array_add(builds->made, build);
    return build;
}

void builds_close(Builds *builds)
{
    g_ptr_array_unref(builds->made);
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
