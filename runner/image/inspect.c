#include "image/inspect.h"

#include <guestfs.h>
#include <inttypes.h>
#include <utime.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/process.h"
#include "base/wait.h"

#define KERNEL_PREFIX "/boot/vmlinuz-"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(guestfs_h, guestfs_close)

static bool fail_guestfs(guestfs_h *guestfs, const char *action, GError **error)
{
    /* Ctrl-C also ends the appliance, and is then the real cause. */
    if (!interrupt_check(error))
        return false;
    const char *cause = guestfs_last_error(guestfs);
    error_set(error, ERROR_NOT_READY, "libguestfs cannot %s", action);
    error_quote(error, cause ? cause : "");
    return error_append(error, HINT "run `labrun doctor`; LIBGUESTFS_DEBUG=1 shows every step");
}

static bool launch(guestfs_h *guestfs, const Inspection *inspection, GError **error)
{
    g_autofree char *pool = cache_shelf_folder(SHELF_PACKAGES);
    g_autofree char *appliance = path_join(pool, "appliance");
    if (!folder_make(appliance, error))
        return false;
    utime(appliance, NULL); /* the time of last use */

    guestfs_set_error_handler(guestfs, NULL, NULL);
    if (guestfs_set_backend(guestfs, "direct") != 0 ||
        (inspection->accel == ACCEL_EMULATED &&
         guestfs_set_backend_setting(guestfs, "force_tcg", "1") != 0) ||
        guestfs_set_cachedir(guestfs, appliance) != 0 ||
        guestfs_set_tmpdir(guestfs, inspection->scratch) != 0 ||
        guestfs_add_drive_opts(guestfs, inspection->disk, GUESTFS_ADD_DRIVE_OPTS_FORMAT, "qcow2",
                               GUESTFS_ADD_DRIVE_OPTS_READONLY, 1, -1) != 0 ||
        guestfs_launch(guestfs) != 0)
        return fail_guestfs(guestfs, "start", error);
    return interrupt_check(error);
}

static bool mount_root(guestfs_h *guestfs, GError **error)
{
    g_auto(GStrv) roots = guestfs_inspect_os(guestfs);
    if (!roots)
        return fail_guestfs(guestfs, "inspect the disk", error);
    if (!roots[0])
        return fail(error, ERROR_NOT_READY,
                    "the finished disk holds no operating system" HINT
                    "check the recipe's suite and packages");
    return guestfs_mount_ro(guestfs, roots[0], "/") == 0 ||
           fail_guestfs(guestfs, "mount the disk", error);
}

static bool check_postgres(guestfs_h *guestfs, const char *bindir, GError **error)
{
    for (const char *const *name = ARGV("postgres", "initdb", "pg_ctl", "pgbench"); *name; name++) {
        g_autofree char *program = path_join(bindir, *name);
        const int found = guestfs_is_file(guestfs, program);
        if (found < 0)
            return fail_guestfs(guestfs, "read the disk", error);
        if (!found)
            return fail(error, ERROR_INPUT,
                        "the finished disk lacks %s" HINT
                        "the recipe's `postgres` must be a version that its suite has",
                        program);
    }
    return true;
}

static char *find_release(guestfs_h *guestfs, GError **error)
{
    g_auto(GStrv) kernels = guestfs_glob_expand(guestfs, KERNEL_PREFIX "*");
    if (!kernels) {
        fail_guestfs(guestfs, "list the disk's kernels", error);
        return NULL;
    }
    if (g_strv_length(kernels) != 1) {
        error_set(error, ERROR_INPUT,
                  "the finished disk has %u kernels, and needs exactly one" HINT
                  "name a linux-image package in the recipe's `kernel`, and none in `packages`",
                  g_strv_length(kernels));
        return NULL;
    }
    return g_strdup(kernels[0] + strlen(KERNEL_PREFIX));
}

static bool take_boot_file(guestfs_h *guestfs, const char *prefix, const char *release,
                           const char *destination, GError **error)
{
    g_autofree char *source = g_strconcat(prefix, release, NULL);
    return guestfs_download(guestfs, source, destination) == 0 ||
           fail_guestfs(guestfs, "copy the kernel and initramfs", error);
}

char *inspect_disk(const Inspection *inspection, GError **error)
{
    g_autoptr(guestfs_h) guestfs = guestfs_create();
    if (!guestfs) {
        fail_errno(error, "start", "libguestfs");
        return NULL;
    }
    if (!launch(guestfs, inspection, error) || !mount_root(guestfs, error) ||
        !check_postgres(guestfs, inspection->bindir, error))
        return NULL;

    g_autofree char *release = find_release(guestfs, error);
    if (!release || !take_boot_file(guestfs, KERNEL_PREFIX, release, inspection->kernel, error) ||
        !take_boot_file(guestfs, "/boot/initrd.img-", release, inspection->initramfs, error))
        return NULL;
    return g_steal_pointer(&release);
}

char *inspect_library_version(void)
{
    g_autoptr(guestfs_h) guestfs = guestfs_create();
    struct guestfs_version *version = guestfs ? guestfs_version(guestfs) : NULL;
    if (!version)
        return NULL;
    char *text = g_strdup_printf("%" PRId64 ".%" PRId64 ".%" PRId64, version->major, version->minor,
                                 version->release);
    guestfs_free_version(version);
    return text;
}
