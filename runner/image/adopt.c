#include "image/adopt.h"

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/wait.h"
#include "config/base_disk.h"
#include "image/adopt_additions.h"
#include "image/inspect.h"

#define COPY_SECONDS (24 * 3600)

static const char *const packages[] = {"mount", "kmod", "iproute2", "openssh-server", NULL};

const ImageKind adopted_image_kind = {
    .name = "adopted",
    .packages = packages,
    .assets = "images/adopted",
    .disk_file = DISK_FILE,
};

/* A copy, not an overlay: the original may then change or go, and libguestfs never sees it. */
static bool copy_base(const Recipe *recipe, const char *copy, GError **error)
{
    progress("image %s: copying %s", recipe->name, recipe->base);
    const char *format = base_disk_format(recipe->base, error);
    if (!format)
        return false;
    /* Clusters as small as a filesystem's blocks, so that each free block can be discarded. */
    const Command convert = {.argv = ARGV("qemu-img", "convert", "-f", format, "-O", "qcow2", "-o",
                                          "cluster_size=4096", recipe->base, copy)};
    if (process_run(&convert, COPY_SECONDS, error))
        return true;
    error_append(error, HINT "the disk must not be in use, and the cache needs room for a copy");
    return error_reclassify(error, ERROR_NOT_READY);
}

static char *find_root(guestfs_h *guestfs, const char *base, GError **error)
{
    g_auto(GStrv) roots = guestfs_inspect_os(guestfs);
    if (!roots) {
        appliance_fail(guestfs, "inspect the disk", error);
        return NULL;
    }
    if (g_strv_length(roots) != 1) {
        error_set(error, ERROR_INPUT,
                  "%s holds %u operating systems, and needs exactly one" HINT
                  "`base` takes an unencrypted qcow2 or raw disk; `qemu-img convert` turns other "
                  "formats into those",
                  base, g_strv_length(roots));
        return NULL;
    }
    g_autofree char *format = guestfs_inspect_get_package_format(guestfs, roots[0]);
    g_autofree char *architecture = guestfs_inspect_get_arch(guestfs, roots[0]);
    g_autofree char *product = guestfs_inspect_get_product_name(guestfs, roots[0]);
    if (streq(format, "deb") && streq(architecture, "x86_64") && g_path_is_absolute(roots[0]))
        return g_strdup(roots[0]);
    error_set(
        error, ERROR_INPUT,
        "cannot adopt %s, which holds %s for %s on %s" HINT
        "labrun adopts systems for x86_64 that use dpkg, and whose root is no btrfs subvolume",
        base, product ?: "unknown", architecture ?: "unknown", roots[0]);
    return NULL;
}

static int shorter_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

static bool mount_system(guestfs_h *guestfs, const char *root, GError **error)
{
    /* A folder, its device, the next folder, and so on. */
    g_auto(GStrv) mounts = guestfs_inspect_get_mountpoints(guestfs, root);
    if (!mounts)
        return appliance_fail(guestfs, "read the disk's fstab", error);
    qsort(mounts, g_strv_length(mounts) / 2, 2 * sizeof *mounts, shorter_first);

    if (guestfs_mount(guestfs, root, "/") != 0)
        return appliance_fail(guestfs, "mount the disk", error);
    for (char **mount = mounts; *mount; mount += 2)
        if (!streq(mount[0], "/") && guestfs_mount(guestfs, mount[1], mount[0]) != 0)
            say_warning("going on without %s, which the disk's fstab lists: %s", mount[0],
                        guestfs_last_error(guestfs));
    return true;
}

static char *newest_release(guestfs_h *guestfs, const char *base, GError **error)
{
    g_auto(GStrv) kernels = guestfs_glob_expand(guestfs, KERNEL_PREFIX "*");
    const char *newest = NULL;
    for (char **kernel = kernels; kernel && *kernel; kernel++) {
        const char *release = *kernel + strlen(KERNEL_PREFIX);
        g_autofree char *initramfs = g_strconcat(INITRAMFS_PREFIX, release, NULL);
        if (guestfs_exists(guestfs, initramfs) == 1 && (!newest || strverscmp(release, newest) > 0))
            newest = release;
    }
    if (!newest)
        error_set(error, ERROR_INPUT,
                  "%s has no kernel with an initramfs in /boot" HINT
                  "add linux-image-cloud-amd64 to the recipe's `packages`",
                  base);
    return g_strdup(newest);
}

static bool take_kernel(guestfs_h *guestfs, const FinishRequest *request, MadeDisk *made,
                        GError **error)
{
    g_autofree char *kernel = cache_file(request->entry, KERNEL_FILE);
    g_autofree char *initramfs = cache_file(request->entry, INITRAMFS_FILE);
    const Inspection inspection = {.kernel = kernel, .initramfs = initramfs};
    made->kernel_release = newest_release(guestfs, request->recipe->base, error);
    return made->kernel_release &&
           inspect_take_kernel(guestfs, made->kernel_release, &inspection, error);
}

/* Removed secrets would stay readable in free blocks, and swap holds whatever was in memory. */
static bool discard_unused_blocks(guestfs_h *guestfs, GError **error)
{
    /* Both are a device, what is known of it, the next device, and so on. */
    g_auto(GStrv) types = guestfs_list_filesystems(guestfs);
    g_auto(GStrv) mounts = types ? guestfs_mountpoints(guestfs) : NULL;
    if (!mounts || guestfs_sync(guestfs) != 0)
        return appliance_fail(guestfs, "list the disk's filesystems", error);
    for (char **type = types; *type; type += 2)
        if (streq(type[1], "swap") && guestfs_blkdiscard(guestfs, type[0]) != 0)
            return appliance_fail(guestfs, "empty the disk's swap", error);
    for (char **mount = mounts; *mount; mount += 2)
        if (guestfs_fstrim(guestfs, mount[1], -1) != 0)
            say_warning("the free blocks of %s keep what was deleted there: %s", mount[1],
                        guestfs_last_error(guestfs));
    return interrupt_check(error);
}

bool adopt_disk(const FinishRequest *request, MadeDisk *made, GError **error)
{
    const Recipe *recipe = request->recipe;
    g_autofree char *disk = cache_file(request->entry, DISK_FILE);
    if (!copy_base(recipe, disk, error))
        return false;

    progress("image %s: inspecting the disk", recipe->name);
    const Appliance appliance = {.disk = disk,
                                 .format = "qcow2",
                                 .writable = true,
                                 .discards = true,
                                 .scratch = request->workspace->scratch,
                                 .accel = request->accel};
    g_autoptr(guestfs_h) guestfs = appliance_launch(&appliance, error);
    g_autofree char *root = guestfs ? find_root(guestfs, recipe->base, error) : NULL;
    if (!root || !mount_system(guestfs, root, error))
        return false;
    g_autofree char *uuid = guestfs_vfs_uuid(guestfs, root);
    if (!uuid)
        return appliance_fail(guestfs, "read the root's UUID", error);
    /* Its own initramfs would rename eth0, and wait for a swap device that may be gone. */
    made->root_parameters = g_strdup_printf("root=UUID=%s net.ifnames=0 noresume", uuid);

    made->resolved = adopt_add_to_disk(guestfs, recipe, request->workspace, error);
    return made->resolved && inspect_postgres(guestfs, request->bindir, error) &&
           take_kernel(guestfs, request, made, error) && discard_unused_blocks(guestfs, error) &&
           appliance_finish(guestfs, error);
}
