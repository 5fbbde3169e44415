#include "host/upload.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/workspace.h"

#define PACK_SECONDS 900
#define SEND_SECONDS 3600

static bool pack_and_send(Lease *lease, const Workspace *workspace, const char *folder,
                          const char *destination, GError **error)
{
    g_autofree char *archive = path_join(workspace->scratch, "upload.tar");
    const Command pack = {.argv =
                              ARGV("tar", "--create", "--owner=0", "--group=0", "--mode=u+rw,go=rX",
                                   "--force-local", "-f", archive, "-C", folder, ".")};
    if (!process_run(&pack, PACK_SECONDS, error))
        return false;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(archive, false, error);
    if (!mapped)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    const RemoteCommand unpack = {
        .argv = ARGV("sh", "-c", "mkdir -p \"$1\" && exec tar -xmf - -C \"$1\"", "sh", destination),
        .input = bytes};
    return lease_run(lease, "copying files to the host", &unpack, SEND_SECONDS, error);
}

bool upload_folder(Lease *lease, const char *folder, const char *destination, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    return workspace && pack_and_send(lease, workspace, folder, destination, error);
}

bool upload_from_disk(Lease *lease, const char *disk, const char *folder, const char *destination,
                      GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autofree char *extracted = path_join(workspace->scratch, "files");
    const Command extract = {
        .argv = SCRIPT("runner/host/extract.sh", disk, folder, workspace->scratch)};
    return process_run(&extract, PACK_SECONDS, error) &&
           pack_and_send(lease, workspace, extracted, destination, error);
}
