#include "target/local/local_system.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "postgres/server.h"
#include "target/data_folders.h"
#include "target/shared_pgbench.h"
#include "target/software.h"

#define ASK_SECONDS 60
#define OLDEST_VERSION 12

typedef struct {
    System system;
    GPtrArray *strings; /* the strings that `system` points at */
    GPtrArray *software;
} LocalSystem;

static void local_system_free(LocalSystem *local)
{
    g_clear_pointer(&local->software, g_ptr_array_unref);
    g_ptr_array_unref(local->strings);
    g_free(local);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LocalSystem, local_system_free)

/* Takes a string, which then lives as long as the system does. */
static const char *own_string(LocalSystem *local, char *text)
{
    if (text)
        g_ptr_array_add(local->strings, text);
    return text;
}

static bool has_program(const char *bindir, const char *name)
{
    g_autofree char *path = path_join(bindir, name);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static bool check_bindir(const Variant *variant, GError **error)
{
    const char *bindir = variant->asked->bindir;
    return (has_program(bindir, "postgres") && has_program(bindir, "initdb")) ||
           fail_at(error, node_get(variant->source, "bindir")->at,
                   "%s holds no PostgreSQL server" HINT
                   "name the folder of postgres and initdb, as `pg_config --bindir` prints it",
                   bindir);
}

static char *installed_bindir(const Variant *variant, GError **error)
{
    if (!variant->asked->bindir)
        return controller_bindir(error);
    return check_bindir(variant, error) ? g_strdup(variant->asked->bindir) : NULL;
}

static char *bindir_for(LocalSystem *local, const Variant *variant, const LocalFolders *home,
                        Builds *builds, GError **error)
{
    if (!variant->asked->build)
        return installed_bindir(variant, error);
    const PostgresBuild *build = builds_get(builds, variant, NULL, NULL, error);
    if (!build)
        return NULL;
    local->system.build = build->record;
    return postgres_build_install(build, home->folder, error);
}

/* Runs the server as its own user, who may be shut out of a folder that root can read. */
static char *read_version(const char *server, const char *user, GError **error)
{
    g_autofree char *reuid = g_strconcat("--reuid=", user, NULL);
    const Command ask = {.argv = geteuid() == 0
                                     ? ARGV("setpriv", reuid, END_OF_VARIABLES, server, "--version")
                                     : ARGV(server, "--version")};
    g_autofree char *answer = process_read(&ask, ASK_SECONDS, error);
    if (!answer && interrupt_signal())
        return NULL;
    if (!answer) {
        g_prefix_error(error, "the user %s cannot run %s: ", user, server);
        error_append(error, HINT "open its folders to that user, or run labrun as their owner");
        error_reclassify(error, ERROR_NOT_READY);
        return NULL;
    }
    const char *number = answer + strcspn(answer, G_CSET_DIGITS);
    if (g_ascii_strtoll(number, NULL, 10) >= OLDEST_VERSION)
        return g_strndup(number, strcspn(number, " \n"));
    error_set(error, ERROR_NOT_READY,
              "%s is too old: it says \"%s\"" HINT "set `bindir` to PostgreSQL %d or later", server,
              g_strchomp(answer), OLDEST_VERSION);
    return NULL;
}

/* A wrapper script's checksum is not that of the server which it starts. */
static bool is_script(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && g_mapped_file_get_length(file) > 0 && *g_mapped_file_get_contents(file) == '#';
}

static bool identify(LocalSystem *local, GError **error)
{
    System *system = &local->system;
    g_autofree char *server = path_join(system->paths.bindir, "postgres");
    g_autofree char *version = read_version(server, system->paths.user, error);
    const char *sha256 = version ? own_string(local, file_sha256(server, error)) : NULL;
    if (!sha256)
        return false;

    /* The id covers the user, since a data set's files belong to the user who loaded it. */
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, sha256);
    digest_add(digest, system->paths.user);
    system->id = own_string(local, digest_sha256(digest));
    system->shared_id = sha256;
    system->name = own_string(local, g_strconcat("postgresql-", version, NULL));
    /* On this machine, a `make install` or an upgrade can come in the middle of a campaign. */
    system->paths.server_sha256 = is_script(server) ? NULL : sha256;
    return true;
}

bool local_check_bindirs(const Plan *plan, GError **error)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        const BuildSettings *build = variant->asked->build;
        const bool is_installed = !build || !build_compiles_server(build);
        g_autofree char *bindir = is_installed ? installed_bindir(variant, error) : NULL;
        if ((is_installed && !bindir) || (build && !builds_check_local_tools(variant, error)))
            return false;
    }
    return true;
}

static LocalSystem *local_system_new(const Variant *variant, const LocalFolders *home,
                                     Builds *builds, GError **error)
{
    g_autoptr(LocalSystem) local = g_new0(LocalSystem, 1);
    local->strings = list_new(g_free);
    struct utsname kernel;
    uname(&kernel);
    local->system.kernel_release = own_string(local, g_strdup(kernel.release));
    local->system.paths = (PgPaths){
        .bindir = own_string(local, bindir_for(local, variant, home, builds, error)),
        .datadir = own_string(local, path_join(home->folder, LOCAL_LIVE, LIVE_CLUSTER)),
        .rundir = home->rundir,
        .user = home->user,
        .server_cpus = own_string(local, g_strdup(variant->applied.server_cpus)),
        .client_cpus = own_string(local, g_strdup(variant->applied.client_cpus)),
    };
    return local->system.paths.bindir && identify(local, error) ? g_steal_pointer(&local) : NULL;
}

static bool share_pgbench(const Plan *plan, GHashTable *systems, GError **error)
{
    LocalSystem *baseline = g_hash_table_lookup(systems, plan->variants->pdata[0]);
    const char *bindir = baseline->system.paths.bindir;
    if (pgbench_assign_clients(plan, systems, ROOT_IS_COMMON))
        pgbench_share(plan, systems, own_string(baseline, path_join(bindir, "pgbench")));
    return has_program(bindir, "pgbench") ||
           fail(error, ERROR_NOT_READY,
                "%s holds no pgbench" HINT "install pgbench there; some systems have it in a "
                "package named contrib",
                bindir);
}

GHashTable *local_systems_new(const Plan *plan, const LocalFolders *home, Builds *builds,
                              Shell *shell, GError **error)
{
    g_autoptr(GHashTable) systems =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)local_system_free);
    FOR_EACH (Variant, variant, plan->variants) {
        LocalSystem *local = local_system_new(variant, home, builds, error);
        if (!local)
            return NULL;
        g_hash_table_insert(systems, variant, local);
    }
    if (!share_pgbench(plan, systems, error))
        return NULL;
    FOR_EACH (const Variant, variant, plan->variants) {
        LocalSystem *local = g_hash_table_lookup(systems, variant);
        local->software = software_read(shell, &local->system.paths, variant, error);
        local->system.software = local->software;
        if (!local->software)
            return NULL;
    }
    return g_steal_pointer(&systems);
}
