/* The image of a VM's guest. Its files are in images/guest/. */
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "image/image_kind.h"
#include "image/inspect.h"

#define CONVERT_SECONDS 1800

static char *finish_guest(const FinishRequest *request, GError **error)
{
    g_autofree char *disk = cache_file(request->entry, DISK_FILE);
    const Command convert = {
        .argv = ARGV("qemu-img", "convert", "-f", "raw", "-O", "qcow2", request->packed, disk),
    };
    if (!process_run(&convert, CONVERT_SECONDS, error) || !tree_remove(request->packed, error))
        return NULL;

    progress("image %s: inspecting the disk", request->recipe->name);
    g_autofree char *kernel = cache_file(request->entry, KERNEL_FILE);
    g_autofree char *initramfs = cache_file(request->entry, INITRAMFS_FILE);
    const Inspection inspection = {
        .disk = disk,
        .root = APPLIANCE_DISK,
        .bindir = request->bindir,
        .kernel = kernel,
        .initramfs = initramfs,
        .scratch = request->workspace->scratch,
        .accel = request->accel,
    };
    return inspect_disk(&inspection, error);
}

static const char *const packages[] = {
    "apt",      "mawk", "mount", "kmod", "iproute2", "openssh-server", "tiny-initramfs",
    "xz-utils", NULL,
};

const ImageKind guest_image_kind = {
    .name = "guest",
    .packages = packages,
    .disk_file = DISK_FILE,
    .assets = "images/guest",
    .customize = "customize.sh",
    .pack = "pack.sh",
    .finish = finish_guest,
};
