#include "plan/build_checks.h"

#include "base/text.h"

static bool has_assertions(const BuildSettings *build)
{
    bool enabled = false;
    FOR_EACH (const char, argument, build->configure)
        if (g_regex_match_simple("^--(en|dis)able-cassert(=|$)", argument, 0, 0))
            enabled = g_str_has_prefix(argument, "--enable") && !g_str_has_suffix(argument, "=no");
    g_autofree char *flags = build_settings_flags(build);
    return enabled || strstr(flags, "-DUSE_ASSERT_CHECKING");
}

static void warn_of_assertions(Plan *plan)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build && has_assertions(variant->asked->build))
            g_ptr_array_add(names, variant->name);
    g_autofree char *list = strings_join(names, ", ");
    if (names->len)
        strings_add(plan->warnings,
                    "PostgreSQL is built with assertions in %s: they slow the server unevenly, so "
                    "its figures say little about a build without them.",
                    list);
}

static char *flags_of(const Variant *variant)
{
    const BuildSettings *build = variant->asked->build;
    return build ? build_settings_flags(build) : g_strdup("its packager's flags");
}

static void warn_of_differing_flags(Plan *plan)
{
    const Variant *baseline = plan->variants->pdata[0];
    g_autoptr(GPtrArray) seen = list_new(g_free);
    g_ptr_array_add(seen, flags_of(baseline));
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autofree char *flags = flags_of(variant);
        if (strings_contain(seen, flags))
            continue;
        strings_add_once(seen, flags);
        strings_add(plan->warnings,
                    "The builds' flags differ: %s has %s, and %s has %s. A difference between "
                    "them may come from the flags, not from the source.",
                    baseline->name, (const char *)seen->pdata[0], variant->name, flags);
    }
}

bool variant_check_build(const Variant *variant, GError **error)
{
    const BuildSettings *build = variant->asked->build;
    if (build && variant->asked->bindir)
        return fail_at(error, build->at,
                       "%s has both `build` and `bindir`" HINT
                       "each names the server to run; keep one",
                       variant->name);
    return !build || build_settings_check(build, error);
}

void plan_warn_of_builds(Plan *plan)
{
    warn_of_assertions(plan);
    warn_of_differing_flags(plan);
}
