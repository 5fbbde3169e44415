#include "pgbuild/toolchain.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "image/image_lock.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define TOOLCHAIN_SCRIPT "images/postgres/toolchain.sh"
#define ARCHIVE_FILE "toolchain.tar"
#define PACKAGES_FILE "packages.json"
#define UNPACK_SECONDS 3600

/* The -dev packages belong to libraries that the image's own PostgreSQL depends on. */
static const char *const tools[] = {
    "gcc",         "libc6-dev",  "make",       "bison",
    "flex",        "perl",       "pkgconf",    "libreadline-dev",
    "zlib1g-dev",  "libicu-dev", "libssl-dev", "liblz4-dev",
    "libzstd-dev", NULL,
};

/* A toolchain leaves these out, so images that differ only in their kernel share builds. */
static bool is_left_out(const char *name)
{
    return g_str_has_prefix(name, "linux-image-") || g_str_has_prefix(name, "postgresql-");
}

static bool lists_package(const json_t *packages, const char *name)
{
    for (size_t i = 0; i < json_array_size(packages); i++)
        if (streq(json_get_text(json_array_get(packages, i), "name"), name))
            return true;
    return false;
}

/* Returns the packages that a toolchain needs, except those in `known`, which may be NULL. */
static json_t *useful_packages(const json_t *packages, const json_t *known)
{
    json_t *useful = json_array();
    for (size_t i = 0; i < json_array_size(packages); i++) {
        json_t *package = json_array_get(packages, i);
        const char *name = json_get_text(package, "name");
        if (name && !is_left_out(name) && !lists_package(known, name))
            json_array_append(useful, package);
    }
    return useful;
}

/* Returns the image's lock, without the packages that a toolchain leaves out. */
static json_t *read_lock(const Image *image, GError **error)
{
    g_autoptr(json_t) lock = json_load_file(image->lock, 0, NULL);
    g_autoptr(json_t) packages = useful_packages(json_object_get(lock, "packages"), NULL);
    if (!lists_package(packages, "libc6")) {
        error_set(error, ERROR_INPUT,
                  "cannot compile for the image %s: its lock names no C library" HINT
                  "`build` needs an image that labrun made from packages",
                  image->name);
        return NULL;
    }
    json_object_set(lock, "packages", packages);
    return g_steal_pointer(&lock);
}

static char *toolchain_key(const json_t *lock)
{
    g_autofree char *packages = lock_package_lines(lock);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, packages);
    digest_add(digest, asset_text(TOOLCHAIN_SCRIPT));
    for (const char *const *tool = tools; *tool; tool++)
        digest_add(digest, *tool);
    return digest_key(digest, "toolchain");
}

/* Fetches the locked packages into the cache, or with no lock, the mirror's current ones. */
static json_t *fetch(const Recipe *recipe, const json_t *locked, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    const TreeRequest request = {.recipe = recipe,
                                 .image_kind = &guest_image_kind,
                                 .locked = locked,
                                 .workspace = workspace};
    g_autofree char *resolved = workspace ? tree_build(&request, error) : NULL;
    return resolved ? lock_packages_in(resolved) : NULL;
}

static bool unpack(const json_t *packages, const char *archive, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autoptr(GPtrArray) argv = tree_sandbox();
    strings_add_all(argv, "sh", "-c", asset_text(TOOLCHAIN_SCRIPT), "sh", workspace->runtime,
                    archive, NULL);
    for (size_t i = 0; i < json_array_size(packages); i++)
        g_ptr_array_add(argv,
                        package_cache_file(json_get_text(json_array_get(packages, i), "sha256")));

    const Command command = {.argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT};
    if (process_run(&command, UNPACK_SECONDS, error))
        return true;
    g_prefix_error(error, "cannot unpack the compiler: ");
    error_append(error, HINT "`labrun doctor` checks this machine");
    return error_reclassify(error, ERROR_NOT_READY);
}

static bool fill_entry(const Recipe *recipe, const json_t *lock, CacheEntry *entry, GError **error)
{
    g_autoptr(Recipe) with_tools = recipe_copy(recipe);
    g_free(with_tools->name);
    with_tools->name = g_strconcat(recipe->name, "+compiler", NULL);
    for (const char *const *tool = tools; *tool; tool++)
        strings_add_once(with_tools->packages, *tool);

    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(json_t) own = cache_lock >= 0 ? fetch(with_tools, lock, error) : NULL;
    g_autoptr(json_t) offered = own ? fetch(with_tools, NULL, error) : NULL;
    if (!offered)
        return false;
    g_autoptr(json_t) added = useful_packages(offered, own);
    g_autoptr(json_t) all = json_copy(own);
    json_array_extend(all, added);

    progress("image %s: unpacking packages", with_tools->name);
    g_autoptr(json_t) record = json_pack("{s:O, s:O}", "image", own, "added", added);
    g_autofree char *record_path = cache_file(entry, PACKAGES_FILE);
    g_autofree char *archive = cache_file(entry, ARCHIVE_FILE);
    return unpack(all, archive, error) && json_save(record, record_path, error) &&
           cache_publish(entry, error);
}

Toolchain *toolchain_get(const Recipe *recipe, const Image *image, GError **error)
{
    g_autoptr(json_t) lock = read_lock(image, error);
    g_autofree char *key = lock ? toolchain_key(lock) : NULL;
    g_autoptr(CacheEntry) entry = key ? cache_open(CACHE_BUILDS, key, false, error) : NULL;
    if (!entry || (!cache_is_published(entry) && !fill_entry(recipe, lock, entry, error)))
        return NULL;

    g_autofree char *record_path = cache_file(entry, PACKAGES_FILE);
    g_autoptr(json_t) record = json_load_file(record_path, 0, NULL);
    Toolchain *toolchain = g_new(Toolchain, 1);
    *toolchain = (Toolchain){.archive = cache_file(entry, ARCHIVE_FILE),
                             .sha256 = g_strdup(cache_sha256(entry, PACKAGES_FILE)),
                             .added_packages = json_incref(json_object_get(record, "added"))};
    toolchain->entry = g_steal_pointer(&entry);
    return toolchain;
}

void toolchain_free(Toolchain *toolchain)
{
    g_free(toolchain->archive);
    g_free(toolchain->sha256);
    json_decref(toolchain->added_packages);
    cache_close(toolchain->entry);
    g_free(toolchain);
}
