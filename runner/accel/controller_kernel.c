#include "accel/controller_kernel.h"

#include <unistd.h>

#include "base/asset.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "base/platform.h"
#include "base/process.h"
#include "base/text.h"

#define DOWNLOAD_SECONDS 900

static char *image_of(const char *release)
{
    return g_strconcat("/boot/vmlinuz-", release, NULL);
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

static GPtrArray *installed_releases(void)
{
    GPtrArray *releases = list_new(g_free);
    g_autoptr(GPtrArray) with_modules = folder_list("/lib/modules");
    FOR_EACH (const char, release, with_modules) {
        g_autofree char *image = image_of(release);
        if (file_exists(image))
            strings_add_all(releases, release, NULL);
    }
    g_ptr_array_sort(releases, newest_first);
    return releases;
}

static ControllerKernel *kernel_new(const char *image, const char *release, bool is_default)
{
    ControllerKernel *kernel = g_new(ControllerKernel, 1);
    *kernel = (ControllerKernel){g_strdup(image), g_strdup(release), is_default};
    return kernel;
}

static ControllerKernel *copy_from_package(const char *release, GError **error)
{
    g_autofree char *image = image_of(release);
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *copy = g_strconcat(folder, "/vmlinuz-", release, NULL);
    if (file_exists(copy))
        return kernel_new(copy, release, false);

    progress("downloading a copy of %s, which only root may read", image);
    const Command download = {
        .argv = ARGV("sh", "-c", asset_text("runner/accel/copy-kernel.sh"), "sh", image, copy)};
    const bool is_copied =
        folder_make(folder, error) && process_run(&download, DOWNLOAD_SECONDS, error);
    progress_clear();
    if (is_copied)
        return kernel_new(copy, release, false);
    g_prefix_error(error, "only root may read %s, and its package could not be downloaded\n",
                   image);
    error_append(error, HINT "as root: chmod a+r %s", image);
    error_reclassify(error, ERROR_NOT_READY);
    return NULL;
}

ControllerKernel *controller_kernel_find(GError **error)
{
    g_autoptr(GPtrArray) releases = installed_releases();
    FOR_EACH (const char, release, releases) {
        g_autofree char *image = image_of(release);
        if (access(image, R_OK) == 0)
            return kernel_new(image, release, release == releases->pdata[0]);
    }
    if (releases->len > 0)
        return copy_from_package(releases->pdata[0], error);
    error_set(error, ERROR_NOT_READY,
              "no kernel is installed in /boot, and libguestfs needs one" HINT
              "install Debian's linux-image-%s, or this distribution's equivalent",
              controller_platform()->name);
    return NULL;
}

void controller_kernel_free(ControllerKernel *kernel)
{
    g_free(kernel->image);
    g_free(kernel->release);
    g_free(kernel);
}
