#include "config/build_options.h"

#include "base/text.h"

#define CONFIGURE_SWITCH "^--(enable|disable|with|without)-"

static bool matches(const char *pattern, const char *argument)
{
    return g_regex_match_simple(pattern, argument, G_REGEX_RAW, 0);
}

const char *build_system_name(BuildSystem system)
{
    return system == BUILD_MESON ? "meson" : "make";
}

const char *arguments_get(const GPtrArray *arguments, const char *name)
{
    const char *value = NULL;
    FOR_EACH (const char, argument, arguments)
        if (g_str_has_prefix(argument, name) && argument[strlen(name)] == '=')
            value = argument + strlen(name) + 1;
    return value;
}

/* meson takes an option as -DNAME=VALUE, -D NAME=VALUE, --NAME=VALUE or --NAME VALUE. */
static GPtrArray *meson_options(const GPtrArray *words)
{
    GPtrArray *options = list_new(g_free);
    for (unsigned i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        const bool has_next = i + 1 < words->len;
        if (streq(word, "-D") && has_next) {
            strings_add(options, "-D%s", (const char *)words->pdata[++i]);
        } else if (!g_str_has_prefix(word, "--") || matches(CONFIGURE_SWITCH, word)) {
            strings_add_all(options, word, NULL);
        } else {
            const char *equals = strchr(word, '=');
            const bool takes_next = !equals && has_next && !matches("^-|=", words->pdata[i + 1]);
            const char *value = equals ? equals + 1 : takes_next ? words->pdata[++i] : "true";
            g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
            strings_add(options, "-D%s=%s",
                        streq(name, "warnlevel") ? "warning_level" : g_strdelimit(name, "-", '_'),
                        value);
        }
    }
    return options;
}

static GPtrArray *options_of(const BuildSettings *build)
{
    if (build->system == BUILD_MESON)
        return meson_options(build->configure);
    GPtrArray *options = list_new(g_free);
    FOR_EACH (const char, word, build->configure)
        strings_add_all(options, word, NULL);
    return options;
}

static bool check_option(const BuildSettings *build, const char *option, GError **error)
{
    if (build->system == BUILD_MESON && matches(CONFIGURE_SWITCH, option))
        return fail_at(error, build->at,
                       "configure: %s is an option of ./configure, but the system is meson" HINT
                       "write meson's own options, such as -Dllvm=enabled or -Dcassert=true",
                       option);
    if (build->system == BUILD_MESON && !matches("^(-D[\\w.:-]+|[A-Z_][A-Z0-9_]*)=", option))
        return fail_at(error, build->at,
                       "configure: %s is not an option of meson" HINT
                       "write an option as -DNAME=VALUE, and a variable as CC=clang",
                       option);
    if (build->system == BUILD_MAKE && matches("^(-D|--buildtype)", option))
        return fail_at(
            error, build->at,
            "configure: %s is an option of meson, but the system is make" HINT
            "add `system: meson`, or write an option of ./configure such as --with-llvm; "
            "flags for the compiler go under `cflags`",
            option);
    if (matches("^(CFLAGS|-Dc_args)=", option))
        return fail_at(error, build->at,
                       "configure: labrun sets CFLAGS itself" HINT "put the flags under `cflags`");
    if (matches("^(--|-D)((exec-)?prefix|(bin|lib|data|dataroot)dir|disable-rpath|rpath=)", option))
        return fail_at(error, build->at,
                       "configure: %s would move what labrun must find" HINT "remove it", option);
    return true;
}

bool build_options_check(const BuildSettings *build, GError **error)
{
    g_autoptr(GPtrArray) options = options_of(build);
    FOR_EACH (const char, option, options)
        if (!check_option(build, option, error))
            return false;
    return true;
}

/* CFLAGS outrank meson's own choice, so labrun's -O2 must not be among them then. */
static bool meson_chooses_optimisation(const BuildSettings *build)
{
    g_autoptr(GPtrArray) options = options_of(build);
    return arguments_get(options, "-Dbuildtype") || arguments_get(options, "-Doptimization");
}

/* configure omits its -O2 once CFLAGS is set. */
char *build_cflags(const BuildSettings *build)
{
    return meson_chooses_optimisation(build) ? g_strdup(build->cflags ?: "")
                                             : g_strjoin(" ", "-O2", build->cflags, NULL);
}

GPtrArray *build_arguments(const BuildSettings *build)
{
    GPtrArray *arguments = options_of(build);
    if (build->system == BUILD_MESON && !meson_chooses_optimisation(build))
        g_ptr_array_insert(arguments, 0, g_strdup("-Dbuildtype=plain"));
    g_autofree char *cflags = build_cflags(build);
    strings_add(arguments, "CFLAGS=%s", cflags);
    return arguments;
}

char *build_flags_text(const BuildSettings *build)
{
    g_autofree char *options = strings_join(build->configure, " ");
    g_autofree char *cflags = build_cflags(build);
    return g_strdup_printf("%s%s%sCFLAGS='%s'", build->system == BUILD_MESON ? "meson " : "",
                           options, *options ? " " : "", cflags);
}

const char *build_compiler(const BuildSettings *build)
{
    return arguments_get(build->configure, "CC") ?: "gcc";
}

/* The last option that names a feature decides. */
static bool has_feature(const BuildSettings *build, const char *name)
{
    g_autofree char *named = g_strdup_printf("(" CONFIGURE_SWITCH "|^-D)%s(=|$)", name);
    g_autoptr(GPtrArray) options = options_of(build);
    bool is_on = false;
    FOR_EACH (const char, option, options)
        if (matches(named, option))
            is_on = !matches("^--(disable|without)-|=(?i:no|false|disabled|auto)$", option);
    return is_on;
}

bool build_has_assertions(const BuildSettings *build)
{
    g_autofree char *flags = build_flags_text(build);
    return has_feature(build, "cassert") || strstr(flags, "-DUSE_ASSERT_CHECKING");
}

bool build_has_jit(const BuildSettings *build)
{
    return has_feature(build, "llvm");
}

/* These take their flags from a program of the toolchain, which would give the controller's. */
const char *build_native_only_feature(const BuildSettings *build)
{
    const bool is_meson = build->system == BUILD_MESON;
    if (build_has_jit(build))
        return "JIT";
    if (has_feature(build, is_meson ? "plperl" : "perl"))
        return "PL/Perl";
    return has_feature(build, is_meson ? "plpython" : "python") ? "PL/Python" : NULL;
}
