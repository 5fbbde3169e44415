#include "postgres/environment.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "postgres/connection.h"

char *socket_folder_at(const PgPaths *paths)
{
    return path_join(paths->rundir, "socket");
}

GPtrArray *environment_argv(const PgPaths *paths)
{
    g_autofree char *sockets = socket_folder_at(paths);
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/postgres/in-environment.sh"), "sh",
                    paths->bindir, paths->datadir, sockets, SERVER_PORT, SERVER_ROLE,
                    SERVER_DATABASE, NULL);
    return argv;
}

char *path_beside_data(const PgPaths *paths, const char *name)
{
    g_autofree char *parent = g_path_get_dirname(paths->datadir);
    return path_join(parent, name);
}
