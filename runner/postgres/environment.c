#include "postgres/environment.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "postgres/connection.h"

char *socket_folder_at(const Site *site)
{
    return path_join(site->rundir, "socket");
}

GPtrArray *environment_argv(const Site *site)
{
    g_autofree char *sockets = socket_folder_at(site);
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/postgres/in-environment.sh"), "sh",
                    site->bindir, site->datadir, sockets, SERVER_PORT, SERVER_ROLE, SERVER_DATABASE,
                    NULL);
    return argv;
}

char *path_beside_data(const Site *site, const char *name)
{
    g_autofree char *parent = g_path_get_dirname(site->datadir);
    return path_join(parent, name);
}
