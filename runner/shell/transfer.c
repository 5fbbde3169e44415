#include "shell/transfer.h"

#include "base/file.h"
#include "base/units.h"

/* A command's input is held in memory, so a large file goes in pieces. */
#define PIECE_BYTES ((size_t)(64 * MIB))
#define PIECE_SECONDS 1800
#define FOLDER_SECONDS 3600

bool transfer_put(Shell *shell, GBytes *contents, const char *remote_path, GError **error)
{
    const size_t size = g_bytes_get_size(contents);
    for (size_t offset = 0; offset == 0 || offset < size; offset += PIECE_BYTES) {
        g_autoptr(GBytes) piece =
            g_bytes_new_from_bytes(contents, offset, MIN(size - offset, PIECE_BYTES));
        const char *script = offset ? "cat >>\"$1\"" : "umask 077 && cat >\"$1\"";
        const RemoteCommand put = {.argv = ARGV("sh", "-c", script, "sh", remote_path),
                                   .input = piece};
        if (!shell_run(shell, "copying a file to the target", &put, PIECE_SECONDS, error))
            return false;
    }
    return true;
}

bool transfer_take_folder(Shell *shell, const char *remote_folder, const char *folder,
                          GError **error)
{
    /* Only a command's log can take binary output, so tar's messages must stay out of it. */
    const char *script = "exec 2>/dev/null; tar -c -f - -C \"$1\" . && rm -rf \"$1\"";
    g_autofree char *archive = g_strconcat(folder, ".tar", NULL);
    const RemoteCommand pack = {.argv = ARGV("sh", "-c", script, "sh", remote_folder),
                                .log = archive};
    const Command unpack = {.argv =
                                ARGV("tar", "--extract", "--no-same-owner", "--no-same-permissions",
                                     "--force-local", "--file", archive, "--directory", folder)};
    const char *what = "fetching files from the target";
    g_autoptr(Process) process =
        folder_make(folder, error) ? shell_start(shell, &pack, error) : NULL;
    g_auto(Output) output = {0};
    const bool taken =
        process && shell_finish(shell, process, what, FOLDER_SECONDS, &output, error) &&
        (output.exit_code == 0 || fail(error, ERROR_FAILED,
                                       "%s failed: tar exited with %d" HINT
                                       "the target needs tar, and nothing may still write to %s",
                                       what, output.exit_code, remote_folder)) &&
        process_run(&unpack, FOLDER_SECONDS, error);
    tree_remove(archive, NULL);
    return taken;
}
