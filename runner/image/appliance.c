#include "image/appliance.h"

#include <utime.h>

#include "accel/controller_kernel.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/wait.h"
#include "image/image.h"

bool appliance_fail(guestfs_h *guestfs, const char *action, GError **error)
{
    /* Ctrl-C also ends the appliance, and is then the real cause. */
    if (!interrupt_check(error))
        return false;
    const char *cause = guestfs_last_error(guestfs);
    error_set(error, ERROR_NOT_READY, "libguestfs cannot %s", action);
    error_quote(error, cause ? cause : "");
    return error_append(error, HINT "run `labrun doctor`; LIBGUESTFS_DEBUG=1 shows every step");
}

/* libguestfs's supermin takes the newest kernel, readable or not, unless it is told of another. */
static bool choose_kernel(GError **error)
{
    if (g_getenv("SUPERMIN_KERNEL"))
        return true;
    g_autoptr(ControllerKernel) kernel = controller_kernel_find(error);
    if (kernel && !kernel->is_default) {
        g_autofree char *modules = path_join("/lib/modules", kernel->release);
        g_setenv("SUPERMIN_KERNEL", kernel->image, true);
        g_setenv("SUPERMIN_KERNEL_VERSION", kernel->release, true);
        g_setenv("SUPERMIN_MODULES", modules, true);
    }
    return kernel != NULL;
}

static bool choose_emulation(guestfs_h *guestfs)
{
    g_autofree char *parameters =
        g_strjoin(" ", KERNEL_WITHOUT_CX16, guestfs_get_append(guestfs), NULL);
    return guestfs_set_backend_setting(guestfs, "force_tcg", "1") == 0 &&
           (controller_platform()->architecture != ARCH_AMD64 ||
            guestfs_set_append(guestfs, parameters) == 0);
}

static bool launch(guestfs_h *guestfs, const Appliance *appliance, GError **error)
{
    g_autofree char *packages = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *cache = path_join(packages, "appliance");
    if (!folder_make(cache, error) || !choose_kernel(error))
        return false;
    /* `labrun clean` takes the folder's time for that of its last use. */
    utime(cache, NULL);

    guestfs_set_error_handler(guestfs, NULL, NULL);
    if (guestfs_set_backend(guestfs, "direct") != 0 ||
        (appliance->accel == ACCEL_EMULATED && !choose_emulation(guestfs)) ||
        guestfs_set_cachedir(guestfs, cache) != 0 ||
        guestfs_set_tmpdir(guestfs, appliance->scratch) != 0 ||
        guestfs_add_drive_opts(guestfs, appliance->disk, GUESTFS_ADD_DRIVE_OPTS_FORMAT,
                               appliance->format, GUESTFS_ADD_DRIVE_OPTS_READONLY,
                               !appliance->writable, GUESTFS_ADD_DRIVE_OPTS_DISCARD,
                               appliance->discards ? "enable" : "disable", -1) != 0 ||
        guestfs_launch(guestfs) != 0)
        return appliance_fail(guestfs, "start", error);
    return interrupt_check(error);
}

guestfs_h *appliance_launch(const Appliance *appliance, GError **error)
{
    g_autoptr(guestfs_h) guestfs = guestfs_create();
    if (!guestfs) {
        fail_errno(error, "start", "libguestfs");
        return NULL;
    }
    return launch(guestfs, appliance, error) ? g_steal_pointer(&guestfs) : NULL;
}

bool appliance_finish(guestfs_h *guestfs, GError **error)
{
    return (guestfs_umount_all(guestfs) == 0 && guestfs_shutdown(guestfs) == 0) ||
           appliance_fail(guestfs, "finish writing the disk", error);
}
