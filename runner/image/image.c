#include "image/image.h"

#include "base/digest.h"
#include "base/message.h"
#include "base/process.h"
#include "base/units.h"
#include "base/wait.h"
#include "image/inspect.h"
#include "image/lock.h"
#include "image/pool.h"
#include "image/tree.h"

#define DISK_FILE "disk.qcow2"
#define KERNEL_FILE "vmlinuz"
#define INITRAMFS_FILE "initramfs"
#define LOCK_FILE "lock.json"
#define CONVERT_SECONDS 1800

static char *image_key(const Recipe *recipe)
{
    g_autofree char *recipe_hash = recipe_sha256(recipe);
    g_autoptr(GPtrArray) packages = tree_packages(recipe);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, recipe_hash);
    digest_add_assets(digest, SCRIPT_ASSETS);
    digest_add_assets(digest, GUEST_ASSETS);
    digest_add_strings(digest, packages);
    g_autofree char *label = g_strdup_printf("%s-pg%d", recipe->suite, recipe->postgres);
    return digest_key(digest, label);
}

static char *bindir_of(const Recipe *recipe)
{
    return g_strdup_printf("/usr/lib/postgresql/%d/bin", recipe->postgres);
}

/* Returns the packages, as tree_build does. */
static char *make_disk(const Recipe *recipe, const Workspace *workspace, const char *disk,
                       GError **error)
{
    /* In the pool, the log of a failed build outlives both the workspace and the entry. */
    g_autofree char *pool = cache_shelf_folder(SHELF_PACKAGES);
    g_autofree char *log = g_strdup_printf("%s/%s.log", pool, recipe->name);
    g_autofree char *raw = path_join(workspace->scratch, "disk.raw");
    if (!tree_remove(log, error))
        return NULL;
    g_autofree char *resolved = tree_build(recipe, workspace, raw, log, error);
    const Command convert = {
        .argv = ARGV("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, disk),
    };
    if (!resolved || !process_run(&convert, CONVERT_SECONDS, error) || !tree_remove(raw, error))
        return NULL;
    return g_steal_pointer(&resolved);
}

/* Returns the kernel's release. */
static char *take_kernel(const Recipe *recipe, const Workspace *workspace, Accel accel,
                         const CacheEntry *entry, GError **error)
{
    progress("image %s: inspecting the disk", recipe->name);
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    g_autofree char *kernel = cache_file(entry, KERNEL_FILE);
    g_autofree char *initramfs = cache_file(entry, INITRAMFS_FILE);
    g_autofree char *bindir = bindir_of(recipe);
    const Inspection inspection = {
        .disk = disk,
        .bindir = bindir,
        .kernel = kernel,
        .initramfs = initramfs,
        .scratch = workspace->scratch,
        .accel = accel,
    };
    return inspect_disk(&inspection, error);
}

static bool fill_entry(const Recipe *recipe, Accel accel, const CacheEntry *entry, GError **error)
{
    g_auto(Fd) pool = pool_lock(error);
    g_autoptr(Workspace) workspace = pool >= 0 ? workspace_open(error) : NULL;
    if (!workspace)
        return false;

    g_autofree char *disk = cache_file(entry, DISK_FILE);
    g_autofree char *resolved = make_disk(recipe, workspace, disk, error);
    if (!resolved)
        return false;
    g_autofree char *release = take_kernel(recipe, workspace, accel, entry, error);
    if (!release)
        return false;

    progress("image %s: recording its contents", recipe->name);
    g_autofree char *sha256 = file_sha256(disk, error);
    if (!sha256)
        return false;
    g_autoptr(json_t) lock = lock_new(recipe, resolved, release, sha256);
    g_autofree char *lock_path = cache_file(entry, LOCK_FILE);
    return interrupt_check(error) && json_save(lock, lock_path, error);
}

static bool build(const Recipe *recipe, Accel requested, CacheEntry *entry, GError **error)
{
    Accel accel;
    if (!accel_choose(requested, &accel, error))
        return false;

    const double start = now();
    say("building the image %s; this takes a minute or two, and is then cached", recipe->name);
    if (!fill_entry(recipe, accel, entry, error) || !cache_publish(entry, error))
        return false;
    say("built the image %s in %s", recipe->name, format_duration(now() - start).text);
    return true;
}

Image *image_get(const Recipe *recipe, const ImageOptions *options, GError **error)
{
    g_autofree char *key = image_key(recipe);
    g_autoptr(CacheEntry) entry = cache_open(SHELF_IMAGES, key, options->rebuild, error);
    if (!entry || (!cache_is_published(entry) && !build(recipe, options->accel, entry, error)))
        return NULL;

    g_autofree char *lock_path = cache_file(entry, LOCK_FILE);
    g_autoptr(json_t) lock = json_load_file(lock_path, 0, NULL);
    const char *release = json_get_text(lock, "kernel_release");
    if (!release) {
        error_set(error, ERROR_NOT_READY,
                  "cannot read %s" HINT "`labrun image build %s --rebuild` writes it again",
                  lock_path, recipe->name);
        return NULL;
    }

    Image *image = g_new(Image, 1);
    *image = (Image){
        .name = g_strdup(recipe->name),
        .disk = cache_file(entry, DISK_FILE),
        .sha256 = g_strdup(cache_sha256(entry, DISK_FILE)),
        .kernel = cache_file(entry, KERNEL_FILE),
        .initramfs = cache_file(entry, INITRAMFS_FILE),
        .lock = g_steal_pointer(&lock_path),
        .kernel_release = g_strdup(release),
        .bindir = bindir_of(recipe),
    };
    image->entry = g_steal_pointer(&entry);
    return image;
}

bool image_is_cached(const Recipe *recipe)
{
    g_autofree char *key = image_key(recipe);
    return cache_has(SHELF_IMAGES, key);
}

void image_free(Image *image)
{
    g_free(image->name);
    g_free(image->disk);
    g_free(image->sha256);
    g_free(image->kernel);
    g_free(image->initramfs);
    g_free(image->lock);
    g_free(image->kernel_release);
    g_free(image->bindir);
    g_clear_pointer(&image->entry, cache_close);
    g_free(image);
}
