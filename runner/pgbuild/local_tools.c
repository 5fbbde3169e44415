#include "pgbuild/local_tools.h"

#include "base/file.h"
#include "base/requirements.h"
#include "base/text.h"
#include "config/build_options.h"
#include "pgbuild/toolchain.h"

#define ASK_SECONDS 60

static char *ask(const char *const *argv, GError **error)
{
    const Command command = {.argv = argv, .environment = TOOLCHAIN_ENVIRONMENT};
    char *answer = process_read(&command, ASK_SECONDS, error);
    return answer ? g_strchomp(answer) : NULL;
}

/* A NULL `option` asks for all that pg_config knows. */
static char *ask_pg_config(const char *bindir, const char *option, GError **error)
{
    g_autofree char *pg_config = path_join(bindir, "pg_config");
    return ask(ARGV(pg_config, option), error);
}

char *extension_compiler(const BuildSettings *build, const ExtensionSettings *extension,
                         const char *installed, GError **error)
{
    const char *own = arguments_get(extension->make, "CC");
    return own || !installed ? g_strdup(own ?: build_compiler(build))
                             : ask_pg_config(installed, "--cc", error);
}

char *local_tools_identify(const char *cc, const char *installed, GError **error)
{
    g_autofree char *command = g_strconcat(cc, " --version", NULL);
    g_autofree char *compiler = ask(ARGV("sh", "-c", command), error);
    if (!compiler || !installed)
        return g_steal_pointer(&compiler);
    g_autofree char *server = path_join(installed, "postgres");
    g_autofree char *configuration = ask_pg_config(installed, NULL, error);
    g_autofree char *sha256 = configuration ? file_sha256(server, error) : NULL;
    return sha256 ? g_strjoin("\n", compiler, configuration, sha256, NULL) : NULL;
}

static bool is_on_path(const char *program)
{
    g_auto(GStrv) folders = g_strsplit(TOOLCHAIN_PATH, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_canonicalize_filename(program, *folder);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return true;
    }
    return false;
}

static void need_program(GPtrArray *needs, const char *command, const char *fix)
{
    g_autofree char *program = g_strndup(command, strcspn(command, " "));
    if (!is_on_path(program))
        requirements_add(needs, REQUIREMENT_LACKING, program, fix,
                         "`build` needs it, and looks for it in " TOOLCHAIN_PATH);
}

static void need_server_tools(GPtrArray *needs, const BuildSettings *build)
{
    static const struct {
        const char *program;
        const char *variable; /* the variable that names another program in its place */
        const char *package;
        enum {
            ALWAYS,
            FOR_MESON,
            FOR_JIT
        } when;
    } tools[] = {
        {"gcc", "CC", "gcc", ALWAYS},
        {"bison", "BISON", "bison", ALWAYS},
        {"flex", "FLEX", "flex", ALWAYS},
        {"perl", "PERL", "perl", ALWAYS},
        {"meson", NULL, "meson", FOR_MESON},
        {"ninja", NULL, "ninja-build", FOR_MESON},
        {"g++", "CXX", "g++", FOR_JIT},
        {"clang", "CLANG", "clang", FOR_JIT},
        {"llvm-config", "LLVM_CONFIG", "llvm-dev", FOR_JIT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        if ((tools[i].when == FOR_MESON && build->system != BUILD_MESON) ||
            (tools[i].when == FOR_JIT && !build_has_jit(build)))
            continue;
        const char *other =
            tools[i].variable ? arguments_get(build->configure, tools[i].variable) : NULL;
        g_autofree char *fix =
            other ? g_strdup_printf("install it, or give its whole path as %s", tools[i].variable)
                  : g_strdup_printf("on Debian, run `apt-get install %s`", tools[i].package);
        need_program(needs, other ?: tools[i].program, fix);
    }
}

static bool pg_config_leads_to(const char *bindir, const char *option, const char *name)
{
    g_autofree char *answer = ask_pg_config(bindir, option, NULL);
    g_autofree char *path = answer ? path_join(answer, name) : NULL;
    return path && file_exists(path);
}

static bool check_installed(const char *bindir, GError **error)
{
    if (!pg_config_leads_to(bindir, "--pgxs", "") ||
        !pg_config_leads_to(bindir, "--includedir-server", "postgres.h"))
        return fail(error, ERROR_NOT_READY,
                    "the server in %s lacks pg_config, PGXS or the headers that an extension "
                    "needs" HINT "on Debian, install postgresql-server-dev-N for its version N; or "
                    "give `build` a source of PostgreSQL",
                    bindir);
    g_autofree char *own_bindir = ask_pg_config(bindir, "--bindir", error);
    if (!own_bindir)
        return false;
    g_autofree char *own_server = path_join(own_bindir, "postgres");
    g_autofree char *server = path_join(bindir, "postgres");
    return file_is_same(own_server, server) ||
           fail(error, ERROR_NOT_READY,
                "the pg_config in %s belongs to another server, the one in %s" HINT
                "set `bindir` to the folder that `pg_config --bindir` prints",
                bindir, own_bindir);
}

bool local_tools_check(const BuildSettings *build, const char *installed, GError **error)
{
    if (installed && !check_installed(installed, error))
        return false;
    g_autoptr(GPtrArray) needs = requirements_new();
    if (!installed)
        need_server_tools(needs, build);
    if (build->system == BUILD_MAKE || build->extensions->len > 0)
        need_program(needs, "make", "on Debian, run `apt-get install make`");
    FOR_EACH (const ExtensionSettings, extension, build->extensions) {
        if (!installed && !arguments_get(extension->make, "CC"))
            continue;
        g_autofree char *cc = extension_compiler(build, extension, installed, error);
        if (!cc)
            return false;
        need_program(needs, cc, "install it, or give the extension another, as in `make: CC=gcc`");
    }
    return requirements_are_met(needs, "this machine", error);
}
