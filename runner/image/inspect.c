#include "image/inspect.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/process.h"

bool inspect_postgres(guestfs_h *guestfs, const char *bindir, GError **error)
{
    for (const char *const *name = ARGV("postgres", "initdb", "pg_ctl", "pgbench"); *name; name++) {
        g_autofree char *program = path_join(bindir, *name);
        const int found = guestfs_is_file(guestfs, program);
        if (found < 0)
            return appliance_fail(guestfs, "read the disk", error);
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
        appliance_fail(guestfs, "list the disk's kernels", error);
        return NULL;
    }
    if (g_strv_length(kernels) != 1) {
        error_set(error, ERROR_INPUT,
                  "the finished disk has %u kernels, but labrun needs exactly one" HINT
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
           appliance_fail(guestfs, "copy the kernel and initramfs", error);
}

bool inspect_take_kernel(guestfs_h *guestfs, const char *release, const Inspection *inspection,
                         GError **error)
{
    return take_boot_file(guestfs, KERNEL_PREFIX, release, inspection->kernel, error) &&
           take_boot_file(guestfs, INITRAMFS_PREFIX, release, inspection->initramfs, error);
}

char *inspect_attached(guestfs_h *guestfs, const Inspection *inspection, GError **error)
{
    if (guestfs_mount_ro(guestfs, inspection->root, "/") != 0) {
        appliance_fail(guestfs, "mount the disk", error);
        return NULL;
    }
    if (!inspect_postgres(guestfs, inspection->bindir, error))
        return NULL;
    g_autofree char *release = find_release(guestfs, error);
    if (!release || !inspect_take_kernel(guestfs, release, inspection, error))
        return NULL;
    return g_steal_pointer(&release);
}

char *inspect_disk(const Inspection *inspection, GError **error)
{
    const Appliance appliance = {.disk = inspection->disk,
                                 .format = "qcow2",
                                 .scratch = inspection->scratch,
                                 .accel = inspection->accel};
    g_autoptr(guestfs_h) guestfs = appliance_launch(&appliance, error);
    return guestfs ? inspect_attached(guestfs, inspection, error) : NULL;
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
