#include "host/packages.h"

#include "base/asset.h"
#include "base/message.h"
#include "base/text.h"
#include "host/places.h"
#include "host/upload.h"
#include "image/adopt.h"
#include "image/build_context.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define INSTALL_SCRIPT "runner/host/install-packages.sh"
#define INSTALL_SECONDS 3600
#define READ_SECONDS 120
#define NO_CLUSTER_FILE "/etc/postgresql-common/createcluster.d/labrun-host.conf"
#define DEBS_FOLDER LEASE_FOLDER "/packages"
#define NO_WAY_OUT "its own apt cannot fetch them"

char *recipe_for_host(const HostFacts *facts)
{
    g_autoptr(GPtrArray) names = lookup_names(FILE_RECIPE);
    FOR_EACH (const char, name, names) {
        /* Only the plain ones: a user's may add sources and scripts that are not for this host. */
        if (!g_regex_match_simple("^debian\\d+-pg\\d+$", name, 0, 0))
            continue;
        g_autofree char *path = lookup_file(FILE_RECIPE, name, ".", NULL);
        g_autoptr(Recipe) recipe = path ? recipe_load(path, NULL) : NULL;
        if (recipe && streq(recipe->suite, facts->suite))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* `debs` is a folder on the host, or empty for its own apt. */
static bool install(Lease *lease, const char *debs, const GPtrArray *names, GError **error)
{
    g_autofree char *list = strings_join(names, " ");
    const RemoteCommand command = {.argv = SCRIPT(INSTALL_SCRIPT, NO_CLUSTER_FILE, debs, list)};
    return lease_run(lease, "installing packages", &command, INSTALL_SECONDS, error);
}

/* As for an adopted disk: apt resolves here, against the list of what the host has. */
static char *fetch_here(const HostConnection *connection, const HostFacts *facts,
                        const GPtrArray *names, const Workspace *workspace, GError **error)
{
    const RemoteCommand read_status = {.argv = ARGV("cat", "/var/lib/dpkg/status")};
    g_autofree char *status = shell_read(connection->shell, "listing the host's packages",
                                         &read_status, READ_SECONDS, error);
    g_autoptr(Recipe) recipe = status ? recipe_load(NULL, error) : NULL;
    if (!recipe)
        return NULL;
    g_free(recipe->name);
    g_free(recipe->suite);
    recipe->name = g_strconcat("for-", connection->host->name, NULL);
    recipe->suite = g_strdup(facts->suite);

    g_autofree char *context = path_join(workspace->runtime, "kit");
    g_autofree char *status_path = path_join(context, "status");
    g_autofree char *wanted_path = path_join(context, "wanted");
    g_autofree char *joined = strings_join(names, "\n");
    g_autofree char *wanted = g_strconcat(joined, "\n", NULL);
    if (!build_context_write(context, recipe, &adopted_image_kind, error) ||
        !file_write(status_path, status, error) || !file_write(wanted_path, wanted, error))
        return NULL;
    const TreeOrder order = {
        .recipe = recipe, .image_kind = &adopted_image_kind, .workspace = workspace};
    return tree_fetch(&order, context, "guest/fetch.sh", error);
}

static bool bring_from_here(Lease *lease, const HostConnection *connection, const HostFacts *facts,
                            const GPtrArray *names, GError **error)
{
    g_auto(Fd) pool = package_cache_lock(error);
    g_autoptr(Workspace) workspace = pool >= 0 ? workspace_open(error) : NULL;
    g_autofree char *resolved =
        workspace ? fetch_here(connection, facts, names, workspace, error) : NULL;
    if (!resolved)
        return false;

    g_autofree char *kind = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *folder = path_join(workspace->scratch, "packages");
    g_auto(GStrv) lines = g_strsplit(g_strstrip(resolved), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        g_autofree char *pooled = g_strdup_printf("%s/%s.deb", kind, words[3]);
        g_autofree char *copy = g_strdup_printf("%s/%s.deb", folder, words[0]);
        if (!folder_make(folder, error) || !file_copy(pooled, copy, error))
            return false;
    }
    progress("preparing: installing %u packages from here on %s", g_strv_length(lines),
             connection->host->name);
    return upload_folder(lease, folder, DEBS_FOLDER, error) &&
           install(lease, DEBS_FOLDER, names, error);
}

bool packages_install(Lease *lease, const HostConnection *connection, const HostFacts *facts,
                      const GPtrArray *names, GError **error)
{
    g_autofree char *list = strings_join(names, " and ");
    say("installing %s on %s", list, connection->host->name);
    g_autoptr(GError) failure = NULL;
    if (!lease_record(lease, CHANGE_NEW_PATH, NO_CLUSTER_FILE, error))
        return false;
    if (install(lease, "", names, &failure))
        return true;
    if (strstr(failure->message, NO_WAY_OUT) && *facts->suite)
        return bring_from_here(lease, connection, facts, names, error);

    g_propagate_error(error, g_steal_pointer(&failure));
    return error_append(error, HINT "install %s there yourself; `bindir` names a PostgreSQL", list);
}
