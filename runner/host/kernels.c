#include "host/kernels.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "host/places.h"
#include "host/upload.h"

#define KERNEL_SCRIPT "runner/host/kernel.sh"
#define LOOK_SECONDS 120
#define INITRAMFS_SECONDS 3600

HostKernel *host_kernel_new(const char *release, const char *image, const char *initramfs)
{
    HostKernel *kernel = g_new(HostKernel, 1);
    *kernel = (HostKernel){g_strdup(release), g_strdup(image), g_strdup(initramfs)};
    return kernel;
}

void host_kernel_free(HostKernel *kernel)
{
    g_free(kernel->release);
    g_free(kernel->image);
    g_free(kernel->initramfs);
    g_free(kernel);
}

/* Modules are found by release, and so is the proof: two kernels cannot share one. */
static HostKernel *use_installed(const HostConnection *connection, const Image *image,
                                 const char *found, GError **error)
{
    g_autofree char *sha256 = line_after(found, "sha256=");
    g_autofree char *path = line_after(found, "kernel=");
    g_autofree char *initramfs = line_after(found, "initramfs=");
    if (initramfs && streq(sha256, cache_sha256(image->entry, KERNEL_FILE)))
        return host_kernel_new(image->kernel_release, path, initramfs);
    error_set(error, ERROR_INPUT,
              "%s already has the modules of another kernel that is called %s" HINT
              "give each kernel a release of its own, with LOCALVERSION",
              connection->host->name, image->kernel_release);
    return NULL;
}

HostKernel *host_kernel_unpack(Lease *lease, const HostConnection *connection, const Image *image,
                               GError **error)
{
    const char *release = image->kernel_release;
    const RemoteCommand look = {.argv = SCRIPT(KERNEL_SCRIPT, "find", release)};
    g_autofree char *found =
        shell_read(connection->shell, "looking for the kernel", &look, LOOK_SECONDS, error);
    if (!found)
        return NULL;
    if (strstr(found, "kernel="))
        return use_installed(connection, image, found, error);

    progress("preparing: unpacking Linux %s on %s", release, connection->host->name);
    g_autofree char *in_image = path_join("/usr/lib/modules", release);
    g_autofree char *modules = path_join("/lib/modules", release);
    g_autofree char *config = g_strconcat("/boot/config-", release, NULL);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(image->kernel, false, error);
    if (!mapped || !lease_record(lease, CHANGE_NEW_PATH, KERNELS_FOLDER, error) ||
        !lease_record(lease, CHANGE_KERNEL_PART, modules, error) ||
        !lease_record(lease, CHANGE_KERNEL_PART, config, error) ||
        !upload_from_disk(lease, image->disk, in_image, modules, error))
        return NULL;

    progress("preparing: making an initramfs for Linux %s", release);
    g_autofree char *path = g_strconcat(KERNELS_FOLDER "/kernel-", release, NULL);
    g_autofree char *initramfs = g_strconcat(KERNELS_FOLDER "/initramfs-", release, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    const RemoteCommand place = {.argv = SCRIPT(KERNEL_SCRIPT, "place", release, path, initramfs),
                                 .input = bytes};
    if (!lease_run(lease, "making the initramfs", &place, INITRAMFS_SECONDS, error))
        return NULL;
    return host_kernel_new(release, path, initramfs);
}
