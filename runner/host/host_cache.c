#include "host/host_cache.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/workspace.h"
#include "host/host_login.h"
#include "host/lease.h"

#define NOTE_PREFIX "used"
#define PRUNE_SECONDS 3600
#define EXIT_HELD 5

/* A note holds the path of a host file, and is named after that path. */
static char *note_for(const char *host_file)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, host_file);
    g_autofree char *name = digest_key(digest, NOTE_PREFIX);
    g_autofree char *folder = host_state_folder();
    return path_join(folder, name);
}

bool host_cache_remember(const HostSettings *host, GError **error)
{
    g_autofree char *file = g_canonicalize_filename(host->file, NULL);
    g_autofree char *note = note_for(file);
    return file_write(note, file, error);
}

GPtrArray *host_cache_host_files(void)
{
    GPtrArray *files = list_new(g_free);
    g_autofree char *folder = host_state_folder();
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *note = path_join(folder, name);
        g_autofree char *file = g_str_has_prefix(name, NOTE_PREFIX) ? file_read_tail(note) : NULL;
        if (file && file_exists(file))
            strings_add_once(files, file);
        else if (file)
            tree_remove(note, NULL);
    }
    strings_sort(files);
    return files;
}

static char *run_prune(const HostConnection *connection, double idle_seconds, GError **error)
{
    const HostSettings *host = connection->host;
    g_autofree char *images = path_join(host->datadir, IMAGES_FOLDER);
    g_autofree char *image_sets = path_join(host->datadir, IMAGE_DATA_FOLDER, SETS_FOLDER);
    g_autofree char *own_sets = path_join(host->datadir, SETS_FOLDER);
    const ShortText minutes = format_integer(idle_seconds < 0 ? -1 : (int64_t)(idle_seconds / 60));
    const RemoteCommand prune = {.argv = SCRIPT("runner/host/image-store.sh", "prune", LEASE_FOLDER,
                                                minutes.text, images, image_sets, own_sets)};
    const char *what = "removing images and data sets";
    g_autoptr(Process) process = shell_start(connection->own_shell, &prune, error);
    g_auto(Output) output = {0};
    if (!process ||
        !shell_finish(connection->own_shell, process, what, PRUNE_SECONDS, &output, error))
        return NULL;
    if (output.exit_code != EXIT_HELD)
        return output_check(&output, what, error) ? g_steal_pointer(&output.out) : NULL;
    error_set(error, ERROR_NOT_READY,
              "%s is held by %s" HINT
              "wait for that campaign; if it was killed, run `labrun host restore %s`",
              host->name, g_strstrip(output.err), host->name);
    return NULL;
}

bool host_cache_prune(const HostSettings *host, double idle_seconds, int64_t *freed_bytes,
                      GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    progress("cleaning %s", host->name);
    g_autoptr(HostConnection) connection = host_connection_new(host, workspace->runtime);
    g_autofree char *answer =
        host_connect(connection, error) ? run_prune(connection, idle_seconds, error) : NULL;
    progress_clear();
    if (!answer)
        return false;
    g_autofree char *text = line_after(answer, "freed_kb=");
    int64_t kb;
    *freed_bytes = text && parse_integer(text, &kb) ? kb * KIB : 0;
    if (idle_seconds >= 0)
        return true;
    g_autofree char *file = g_canonicalize_filename(host->file, NULL);
    g_autofree char *note = note_for(file);
    return tree_remove(note, error);
}
