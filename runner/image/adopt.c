/*
 * Makes a guest from a copy of the user's own disk. The copy gains the packages that it lacks,
 * labrun's init, and the recipe's files and script. The scripts for that are in images/adopted/.
 */
#include "image/image_kind.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wait.h"
#include "config/recipe.h"
#include "image/build_context.h"
#include "image/inspect.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define CONTEXT_ON_DISK "/var/tmp/labrun-kit"
#define PACK_SECONDS 600
#define PREPARE_SECONDS "3600"
#define COPY_SECONDS (24 * 3600)

static const char *const packages[] = {"mount", "kmod", "iproute2", "openssh-server", NULL};

const ImageKind adopted_image_kind = {
    .name = "adopted",
    .packages = packages,
    .assets = "images/adopted",
    .disk_file = DISK_FILE,
};

/* Looks in dpkg's status file. A request that names a version or a suite is left to apt. */
static bool is_installed(const char *status, const char *request)
{
    g_autofree char *name = g_regex_escape_string(request, -1);
    g_autofree char *entry =
        g_strdup_printf("^Package: %s\n(.+\n)*?Status: \\w+ ok installed$", name);
    return g_regex_match_simple(entry, status, G_REGEX_MULTILINE, 0);
}

/* Returns the packages that the disk needs and lacks, one on each line. */
static char *missing_packages(guestfs_h *guestfs, const Recipe *recipe, const char *context,
                              GError **error)
{
    g_autofree char *path = path_join(context, "status");
    g_autofree char *raw = NULL;
    if (guestfs_download(guestfs, "/var/lib/dpkg/status", path) != 0) {
        appliance_fail(guestfs, "list the disk's packages", error);
        return NULL;
    }
    if (!g_file_get_contents(path, &raw, NULL, error))
        return NULL;
    g_autofree char *status = g_utf8_make_valid(raw, -1);

    g_autoptr(GPtrArray) wanted = build_context_packages(recipe, &adopted_image_kind);
    GString *missing = g_string_new(NULL);
    FOR_EACH (const char, request, wanted)
        if (!streq(request, "?essential") && !is_installed(status, request))
            g_string_append_printf(missing, "%s\n", request);
    return g_string_free(missing, false);
}

/* Packages of another release would install, and quietly turn the disk into another system. */
static bool check_suite(guestfs_h *guestfs, const Recipe *recipe, const char *missing,
                        GError **error)
{
    g_autofree char *release = guestfs_cat(guestfs, "/etc/os-release");
    g_autofree char *codename = release ? line_after(release, "VERSION_CODENAME=") : NULL;
    if (streq(codename, recipe->suite))
        return true;
    error_set(error, ERROR_INPUT,
              "%s is of the suite %s, not %s, and lacks these packages:", recipe->base,
              codename ?: "unknown", recipe->suite);
    error_quote(error, missing);
    return error_append(error, HINT "make the recipe's `suite` and `postgres` match the disk");
}

static char *fetch_missing(guestfs_h *guestfs, const TreeRequest *tree, const char *context,
                           GError **error)
{
    g_autofree char *missing = missing_packages(guestfs, tree->recipe, context, error);
    if (!missing || !*missing)
        return g_steal_pointer(&missing);

    g_autofree char *wanted = path_join(context, "wanted");
    if (!check_suite(guestfs, tree->recipe, missing, error) || !file_write(wanted, missing, error))
        return NULL;
    g_autofree char *resolved = tree_fetch(tree, context, "guest/fetch.sh", error);
    g_autofree char *folder = path_join(context, "packages");
    return resolved && package_cache_copy(resolved, folder, error) ? g_steal_pointer(&resolved)
                                                                   : NULL;
}

static bool upload_build_context(guestfs_h *guestfs, const char *context, const char *scratch,
                                 GError **error)
{
    g_autofree char *archive = path_join(scratch, "context.tar");
    /* apt.conf is left out, since it names this machine's proxies. */
    const Command pack = {.argv = ARGV("tar", "--create", "--dereference", "--owner=0", "--group=0",
                                       "--exclude=./apt.conf", "-f", archive, "-C", context, ".")};
    if (!process_run(&pack, PACK_SECONDS, error))
        return error_reclassify(error, ERROR_NOT_READY);
    return (guestfs_mkdir_p(guestfs, CONTEXT_ON_DISK) == 0 &&
            guestfs_tar_in(guestfs, archive, CONTEXT_ON_DISK) == 0) ||
           appliance_fail(guestfs, "copy labrun's files to the disk", error);
}

static bool run_preparation(guestfs_h *guestfs, const Recipe *recipe, GError **error)
{
    g_autofree char *output = guestfs_command(
        guestfs, (char *const *)ARGV("/usr/bin/timeout", "--kill-after=10", PREPARE_SECONDS, "sh",
                                     (CONTEXT_ON_DISK "/guest/prepare.sh"), CONTEXT_ON_DISK));
    if (!interrupt_check(error))
        return false;
    if (output)
        return true;
    g_autofree char *lines = relevant_lines(guestfs_last_error(guestfs),
                                            ARGV("E: ", "script: ", "dpkg: error", "No space"), 8);
    error_set(error, ERROR_NOT_READY, "cannot build the image %s: preparing the disk failed",
              recipe->name);
    error_quote(error, lines);
    return error_append(error, HINT "packages are installed, and a recipe's script runs, with no "
                                    "network and in the room that the disk has left");
}

/* Prepares the mounted disk. Returns the packages that it gained, as tree_build lists them. */
static char *add_to_disk(guestfs_h *guestfs, const Recipe *recipe, const Workspace *workspace,
                         GError **error)
{
    const TreeRequest tree = {
        .recipe = recipe, .image_kind = &adopted_image_kind, .workspace = workspace};
    g_autofree char *context = path_join(workspace->runtime, "context");
    g_autofree char *vm_files = path_join(context, "vm");
    if (!build_context_write(context, recipe, &adopted_image_kind, error) ||
        !asset_unpack(guest_image_kind.assets, vm_files, error))
        return NULL;
    g_autofree char *resolved = fetch_missing(guestfs, &tree, context, error);
    if (!resolved)
        return NULL;

    progress("image %s: adding what the disk lacks", recipe->name);
    if (!upload_build_context(guestfs, context, workspace->scratch, error) ||
        !run_preparation(guestfs, recipe, error))
        return NULL;
    return g_steal_pointer(&resolved);
}

/* Unlike an overlay, a copy lets the original change or go, and libguestfs never opens it. */
static bool copy_base(const Recipe *recipe, const char *copy, GError **error)
{
    progress("image %s: copying %s", recipe->name, recipe->base);
    const char *format = base_disk_format(recipe->base, error);
    if (!format)
        return false;
    /* The clusters are as small as a filesystem's blocks, so any free block can be discarded. */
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
                  "%s holds %u operating systems, but labrun needs exactly one" HINT
                  "`base` takes an unencrypted qcow2 or raw disk; `qemu-img convert` turns other "
                  "formats into those",
                  base, g_strv_length(roots));
        return NULL;
    }
    g_autofree char *format = guestfs_inspect_get_package_format(guestfs, roots[0]);
    g_autofree char *architecture = guestfs_inspect_get_arch(guestfs, roots[0]);
    g_autofree char *product = guestfs_inspect_get_product_name(guestfs, roots[0]);
    if (streq(format, "deb") && streq(architecture, controller_platform()->machine) &&
        g_path_is_absolute(roots[0]))
        return g_strdup(roots[0]);
    error_set(error, ERROR_INPUT,
              "cannot adopt %s, which holds %s for %s on %s" HINT
              "labrun adopts systems for %s that use dpkg, and whose root is no btrfs subvolume",
              base, product ?: "unknown", architecture ?: "unknown", roots[0],
              controller_platform()->machine);
    return NULL;
}

static int shorter_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

static bool mount_system(guestfs_h *guestfs, const char *root, GError **error)
{
    /* The list holds a folder, its device, the next folder, and so on. */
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
                  "add linux-image-cloud-%s to the recipe's `packages`",
                  base, controller_platform()->name);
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
    /* These lists pair each device with its type, and with its mount point. */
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
    /* The disk's own initramfs would rename eth0, and wait for a swap device that may be gone. */
    made->root_parameters = g_strdup_printf("root=UUID=%s net.ifnames=0 noresume", uuid);

    made->resolved = add_to_disk(guestfs, recipe, request->workspace, error);
    return made->resolved && inspect_postgres(guestfs, request->bindir, error) &&
           take_kernel(guestfs, request, made, error) && discard_unused_blocks(guestfs, error) &&
           appliance_finish(guestfs, error);
}
