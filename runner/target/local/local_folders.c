#include "target/local/local_folders.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* PostgreSQL refuses to run as root. */
static const struct passwd *server_account(void)
{
    if (geteuid() != 0)
        return getpwuid(geteuid());
    return getpwnam("postgres") ?: getpwnam("nobody");
}

static bool anyone_may_enter(const char *folder)
{
    struct stat status;
    g_autofree char *parent = g_path_get_dirname(folder);
    return stat(folder, &status) == 0 && (status.st_mode & S_IXOTH) &&
           (streq(parent, folder) || anyone_may_enter(parent));
}

/* The data goes on the cache's disk, unless the cache is under a home that only root may enter. */
static char *parent_of_data(const Workspace *workspace)
{
    g_autofree char *kind = g_path_get_dirname(workspace->scratch);
    g_autofree char *real = realpath(kind, NULL);
    return g_strdup(real && (geteuid() != 0 || anyone_may_enter(real)) ? real : "/var/tmp");
}

/* The folder's name starts with the workspace's, by which the local shell recognises a server. */
static char *make_folder(Workspace *workspace, const char *parent, mode_t mode, GError **error)
{
    g_autofree char *name = g_path_get_basename(workspace->runtime);
    g_autofree char *token = random_token(8);
    g_autofree char *path = g_strdup_printf("%s/%s-%s", parent, name, token);
    if (!journal_record(workspace->journal, UNDO_FOLDER, path, NULL, error))
        return NULL;
    if (mkdir(path, 0700) == 0 && chmod(path, mode) == 0)
        return g_steal_pointer(&path);
    fail_errno(error, "create the folder", path);
    return NULL;
}

/* Root writes in the folder, so the server's user must not be able to plant a link. */
static bool let_pass(gid_t group, const char *folder, GError **error)
{
    return (chown(folder, (uid_t)-1, group) == 0 && chmod(folder, 0710) == 0) ||
           fail_errno(error, "let the server's user into", folder);
}

bool local_folders_make(LocalFolders *home, Workspace *workspace, GError **error)
{
    const struct passwd *account = server_account();
    if (!account)
        return fail(error, ERROR_NOT_READY,
                    "there is no account to run PostgreSQL as" HINT
                    "run labrun as a user that /etc/passwd lists; or, for root, add the user "
                    "postgres");
    const gid_t group = account->pw_gid;
    home->user = g_strdup(account->pw_name);

    g_autofree char *data_parent = parent_of_data(workspace);
    g_autofree char *socket_parent = g_path_get_dirname(workspace->runtime);
    home->folder = make_folder(workspace, data_parent, geteuid() == 0 ? 0711 : 0700, error);
    home->rundir = home->folder ? make_folder(workspace, socket_parent, 0700, error) : NULL;
    return home->rundir && (geteuid() != 0 || let_pass(group, home->rundir, error));
}

void local_folders_clear(LocalFolders *home)
{
    g_free(home->user);
    g_free(home->folder);
    g_free(home->rundir);
}
