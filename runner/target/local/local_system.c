#include "target/local/local_system.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "pgbuild/local_build.h"
#include "target/data_folders.h"
#include "target/software.h"

#define DEBIAN_VERSIONS "/usr/lib/postgresql"
#define ASK_SECONDS 60
#define OLDEST_VERSION 12

static const char *keep(LocalSystem *local, char *text)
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

static char *newest_of_debian(void)
{
    g_autoptr(GPtrArray) versions = folder_list(DEBIAN_VERSIONS);
    const char *newest = NULL;
    FOR_EACH (const char, version, versions) {
        g_autofree char *bindir = path_join(DEBIAN_VERSIONS, version, "bin");
        if (has_program(bindir, "postgres") && (!newest || strverscmp(version, newest) > 0))
            newest = version;
    }
    return newest ? path_join(DEBIAN_VERSIONS, newest, "bin") : NULL;
}

char *local_default_bindir(GError **error)
{
    g_autofree char *bindir =
        newest_of_debian()
            ?: process_read(&(Command){.argv = ARGV("pg_config", "--bindir")}, ASK_SECONDS, NULL);
    if (bindir && has_program(g_strchomp(bindir), "postgres"))
        return g_steal_pointer(&bindir);
    error_set(error, ERROR_NOT_READY,
              "this machine has no PostgreSQL server, in " DEBIAN_VERSIONS
              " or where pg_config says" HINT
              "install one (on Debian, the package postgresql), or name its programs' folder with "
              "--set bindir=DIR");
    return NULL;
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
        return local_default_bindir(error);
    return check_bindir(variant, error) ? g_strdup(variant->asked->bindir) : NULL;
}

static char *bindir_for(LocalSystem *local, const Variant *variant, const LocalHome *home,
                        Sources *sources, const char *scratch, GError **error)
{
    const Settings *asked = variant->asked;
    if (!asked->build)
        return installed_bindir(variant, error);

    local->system.build = json_object();
    const LocalBuildRequest request = {variant->name, asked->build,
                                       sources_get(sources, asked->build, error), scratch};
    return request.source ? local_build_install(&request, home->folder, local->system.build, error)
                          : NULL;
}

/* Asked as the server's user, who may be shut out of a folder that root can read. */
static char *read_version(const char *server, const char *user, GError **error)
{
    g_autofree char *reuid = g_strconcat("--reuid=", user, NULL);
    const Command ask = {.argv = geteuid() == 0 ? ARGV("setpriv", reuid, "env", server, "--version")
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

/* What a wrapper script starts has another checksum than the script. */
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
    const char *sha256 = version ? keep(local, file_sha256(server, error)) : NULL;
    if (!sha256)
        return false;

    /* A data set belongs to its user. */
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, sha256);
    digest_add(digest, system->paths.user);
    system->id = keep(local, digest_sha256(digest));
    system->shared_id = sha256;
    system->name = keep(local, g_strconcat("postgresql-", version, NULL));
    /* On this machine, a `make install` or an upgrade can come in the middle of a campaign. */
    system->paths.server_sha256 = is_script(server) ? NULL : sha256;
    if (system->build)
        json_object_set_new(system->build, "server_sha256", json_text(sha256));
    return true;
}

bool local_check_bindirs(const Plan *plan, GError **error)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        if (variant->asked->build)
            continue;
        g_autofree char *bindir = installed_bindir(variant, error);
        if (!bindir)
            return false;
    }
    return true;
}

LocalSystem *local_system_new(const Variant *variant, const LocalHome *home, Sources *sources,
                              const char *scratch, GError **error)
{
    g_autoptr(LocalSystem) local = g_new0(LocalSystem, 1);
    local->strings = list_new(g_free);
    struct utsname kernel;
    uname(&kernel);
    local->system.kernel_release = keep(local, g_strdup(kernel.release));
    local->system.paths = (PgPaths){
        .bindir = keep(local, bindir_for(local, variant, home, sources, scratch, error)),
        .datadir = keep(local, path_join(home->folder, LOCAL_LIVE, LIVE_CLUSTER)),
        .rundir = home->rundir,
        .user = home->user,
    };
    return local->system.paths.bindir && identify(local, error) ? g_steal_pointer(&local) : NULL;
}

bool local_system_use_pgbench(LocalSystem *local, const LocalSystem *client, GError **error)
{
    const char *bindir = client->system.paths.bindir;
    if (!streq(local->system.paths.bindir, bindir)) {
        local->system.client = &client->system;
        local->system.paths.pgbench = keep(local, path_join(bindir, "pgbench"));
    }
    return has_program(bindir, "pgbench") ||
           fail(error, ERROR_NOT_READY,
                "%s holds no pgbench" HINT "install it there; some systems have it in a package "
                "named contrib",
                bindir);
}

bool local_system_list_software(LocalSystem *local, Shell *shell, const Variant *variant,
                                const Matrix *matrix, GError **error)
{
    local->software = software_read(shell, &local->system.paths, variant, matrix, error);
    local->system.software = local->software;
    return local->software != NULL;
}

void local_system_free(LocalSystem *local)
{
    g_clear_pointer(&local->software, g_ptr_array_unref);
    json_decref(local->system.build);
    g_ptr_array_unref(local->strings);
    g_free(local);
}
