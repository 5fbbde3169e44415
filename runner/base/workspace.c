#include "base/workspace.h"

#include <sys/stat.h>

#include "base/cache.h"
#include "base/file.h"

char *random_token(unsigned digits)
{
    return g_strdup_printf("%0*x", (int)digits, g_random_int() >> (32 - 4 * digits));
}

static char *make_private_folder(Journal *journal, const char *parent, const char *name,
                                 GError **error)
{
    g_autofree char *path = path_join(parent, name);
    if (file_exists(path)) {
        error_set(error, ERROR_NOT_READY, "%s exists already" HINT "try again", path);
        return NULL;
    }
    if (!folder_make(parent, error) || !journal_record(journal, UNDO_FOLDER, path, NULL, error))
        return NULL;
    if (mkdir(path, 0700) != 0) {
        fail_errno(error, "create the folder", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

Workspace *workspace_open(GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->journal = journal_open(error);
    if (!workspace->journal)
        return NULL;

    /* TMPDIR may be too long for a socket, and XDG_RUNTIME_DIR is removed at logout. */
    g_autofree char *token = random_token(8);
    g_autofree char *name = g_strconcat("labrun-", token, NULL);
    workspace->runtime = make_private_folder(workspace->journal, "/tmp", name, error);
    if (!workspace->runtime)
        return NULL;

    g_autofree char *kind = cache_kind_folder(CACHE_SCRATCH);
    workspace->scratch = make_private_folder(workspace->journal, kind, name, error);
    return workspace->scratch ? g_steal_pointer(&workspace) : NULL;
}

void workspace_close(Workspace *workspace)
{
    g_clear_pointer(&workspace->journal, journal_close);
    g_free(workspace->runtime);
    g_free(workspace->scratch);
    g_free(workspace);
}
