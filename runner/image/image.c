#include "image/image.h"

#include "base/digest.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "image/build_context.h"
#include "image/image_lock.h"
#include "image/package_cache.h"
#include "image/tree.h"

static const ImageKind *image_kind_of(const Recipe *recipe, const ImageOptions *options)
{
    return recipe->base ? &adopted_image_kind : options->image_kind ?: &guest_image_kind;
}

/* Returns NULL for an image that is not a host's. */
static json_t *load_vm_lock(const ImageOptions *options)
{
    return options->vm_image ? json_load_file(options->vm_image->lock, 0, NULL) : NULL;
}

static char *image_key(const Recipe *recipe, const ImageOptions *options)
{
    const ImageKind *image_kind = image_kind_of(recipe, options);
    g_autofree char *recipe_hash = recipe_sha256(recipe);
    g_autofree char *build_context_hash = build_context_sha256(image_kind);
    g_autoptr(GPtrArray) packages = build_context_packages(recipe, image_kind);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, recipe_hash);
    digest_add(digest, build_context_hash);
    digest_add_strings(digest, packages);
    if (recipe->base)
        digest_add_assets(digest, guest_image_kind.assets);
    g_autoptr(json_t) vm_lock = load_vm_lock(options);
    g_autofree char *shared = vm_lock ? lock_package_lines(vm_lock) : NULL;
    if (shared)
        digest_add(digest, shared);
    g_autofree char *label = g_strdup_printf("%s-pg%d", recipe->suite, recipe->postgres);
    return digest_key(digest, label);
}

static char *bindir_of(const Recipe *recipe)
{
    return g_strdup_printf("/usr/lib/postgresql/%d/bin", recipe->postgres);
}

static bool make_disk(const TreeRequest *tree, const FinishRequest *request, MadeDisk *made,
                      GError **error)
{
    if (tree->recipe->base)
        return adopt_disk(request, made, error);
    made->resolved = tree_build(tree, error);
    made->kernel_release = made->resolved ? tree->image_kind->finish(request, error) : NULL;
    return made->kernel_release != NULL;
}

/* The key was made before the kernel's files were read, and `make` may have run there since. */
static bool check_kernel_unchanged(const Recipe *recipe, GError **error)
{
    g_autofree char *sha256 = kernel_choice_sha256(&recipe->kernel, error);
    return sha256 && (streq(sha256, recipe->kernel_sha256) ||
                      fail(error, ERROR_NOT_READY,
                           "%s changed while its image was built" HINT "run labrun again",
                           recipe->kernel.source));
}

static bool fill_entry(const Recipe *recipe, const ImageOptions *options, Accel accel,
                       CacheEntry *entry, GError **error)
{
    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(Workspace) workspace = cache_lock >= 0 ? workspace_open(error) : NULL;
    if (!workspace)
        return false;

    const ImageKind *image_kind = image_kind_of(recipe, options);
    g_autofree char *packed = path_join(workspace->scratch, "disk.raw");
    g_autoptr(json_t) vm_lock = load_vm_lock(options);
    const TreeRequest tree = {recipe, image_kind, options->locked, workspace, packed, vm_lock};
    g_autofree char *bindir = bindir_of(recipe);
    const FinishRequest request = {recipe, workspace, packed, bindir, entry, accel};
    g_auto(MadeDisk) made = {0};
    if (!make_disk(&tree, &request, &made, error) || !check_kernel_unchanged(recipe, error))
        return false;

    progress("image %s: recording its contents", recipe->name);
    const char *sha256 = cache_seal(entry, image_kind->disk_file, error);
    if (!sha256)
        return false;
    const LockFacts facts = {recipe,        image_kind,          options->locked,
                             made.resolved, made.kernel_release, sha256};
    g_autoptr(json_t) lock = lock_new(&facts);
    if (recipe->base) {
        json_object_set_new(lock, "base_sha256", json_text(recipe->base_sha256));
        json_object_set_new(lock, "root_parameters", json_text(made.root_parameters));
    }
    if (vm_lock)
        json_object_set(lock, VM_LOCK_KEY, vm_lock);
    g_autofree char *lock_path = cache_file(entry, LOCK_FILE);
    return interrupt_check(error) && json_save(lock, lock_path, error);
}

static bool build(const Recipe *recipe, const ImageOptions *options, CacheEntry *entry,
                  GError **error)
{
    Accel accel;
    if ((platform_is_foreign(recipe->platform) && !accel_check_emulator(recipe->platform, error)) ||
        !accel_choose(options->accel, &accel, error))
        return false;

    const double start = now();
    const char *purpose = options->vm_image ? " for hosts" : "";
    say("building the image %s%s; this takes some minutes, and is then cached", recipe->name,
        purpose);
    if (!fill_entry(recipe, options, accel, entry, error) || !cache_publish(entry, error))
        return false;
    say("built the image %s%s in %s", recipe->name, purpose, format_duration(now() - start).text);
    return true;
}

/* A locked build takes the place of the recipe's cached image, so that campaigns then use it. */
static CacheEntry *open_entry(const Recipe *recipe, const ImageOptions *options, GError **error)
{
    g_autofree char *key = image_key(recipe, options);
    CacheEntry *entry = (options->is_unused ? cache_open_unread : cache_open)(
        CACHE_IMAGES, key, options->rebuild, error);
    if (!entry || !options->locked || !cache_is_published(entry))
        return entry;

    g_autofree char *lock_path = cache_file(entry, LOCK_FILE);
    g_autoptr(json_t) cached = json_load_file(lock_path, 0, NULL);
    if (lock_has_same_packages(cached, options->locked))
        return entry;
    cache_close(entry);
    return cache_open(CACHE_IMAGES, key, true, error);
}

static char *hash_userland(const Recipe *recipe, const ImageKind *image_kind, const json_t *lock)
{
    g_autofree char *scripts = build_context_sha256(image_kind);
    g_autofree char *additions = recipe_additions_sha256(recipe);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, scripts);
    digest_add(digest, additions);
    const json_t *packages = json_object_get(lock, "packages");
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *package = json_array_get(packages, i);
        if (!is_kernel_package(json_get_text(package, "name") ?: ""))
            digest_add(digest, json_get_text(package, "sha256"));
    }
    return digest_sha256(digest);
}

Image *image_get(const Recipe *recipe, const ImageOptions *options, GError **error)
{
    g_autoptr(CacheEntry) entry = open_entry(recipe, options, error);
    if (!entry || (!cache_is_published(entry) && !build(recipe, options, entry, error)))
        return NULL;

    g_autofree char *lock_path = cache_file(entry, LOCK_FILE);
    g_autoptr(json_t) lock = json_load_file(lock_path, 0, NULL);
    const char *release = json_get_text(lock, "kernel_release");
    if (!release) {
        error_set(error, ERROR_NOT_READY,
                  "cannot read %s" HINT "`labrun image build %s --rebuild` writes that file again",
                  lock_path, recipe->name);
        return NULL;
    }
    if (options->locked)
        lock_warn_if_image_differs(options->locked, lock);

    const char *disk_file = image_kind_of(recipe, options)->disk_file;
    Image *image = g_new(Image, 1);
    *image = (Image){
        .name = g_strdup(recipe->name),
        .disk = cache_file(entry, disk_file),
        .sha256 = g_strdup(cache_sha256(entry, disk_file)),
        .userland_sha256 = hash_userland(recipe, image_kind_of(recipe, options), lock),
        .kernel = cache_file(entry, KERNEL_FILE),
        .initramfs = cache_file(entry, INITRAMFS_FILE),
        .lock = g_steal_pointer(&lock_path),
        .kernel_release = g_strdup(release),
        .root_parameters = g_strdup(json_get_text(lock, "root_parameters") ?: "root=/dev/vda"),
        .bindir = bindir_of(recipe),
    };
    image->entry = g_steal_pointer(&entry);
    return image;
}

char *image_version_gaps(const Image *a, const Image *b)
{
    g_autoptr(json_t) first = json_load_file(a->lock, 0, NULL);
    g_autoptr(json_t) second = json_load_file(b->lock, 0, NULL);
    return lock_version_gaps(first, second);
}

bool image_is_cached(const Recipe *recipe)
{
    g_autofree char *key = image_key(recipe, &(ImageOptions){0});
    return cache_has(CACHE_IMAGES, key);
}

void image_free(Image *image)
{
    g_free(image->name);
    g_free(image->disk);
    g_free(image->sha256);
    g_free(image->userland_sha256);
    g_free(image->kernel);
    g_free(image->initramfs);
    g_free(image->lock);
    g_free(image->kernel_release);
    g_free(image->root_parameters);
    g_free(image->bindir);
    g_clear_pointer(&image->entry, cache_close);
    g_free(image);
}

static void cached_image_free(CachedImage *image)
{
    g_free(image->folder);
    json_decref(image->lock);
    g_free(image);
}

GPtrArray *cached_images(void)
{
    GPtrArray *images = list_new(cached_image_free);
    g_autofree char *kind = cache_kind_folder(CACHE_IMAGES);
    g_autoptr(GPtrArray) keys = folder_list(kind);
    FOR_EACH (const char, key, keys) {
        if (g_str_has_suffix(key, ".partial") || !cache_has(CACHE_IMAGES, key))
            continue;
        g_autofree char *lock_path = path_join(kind, key, LOCK_FILE);
        CachedImage *image = g_new(CachedImage, 1);
        *image = (CachedImage){path_join(kind, key), json_load_file(lock_path, 0, NULL)};
        g_ptr_array_add(images, image);
    }
    return images;
}
