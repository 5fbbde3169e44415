#include "pgbuild/toolchain.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "config/build_options.h"
#include "image/image_lock.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define TOOLCHAIN_SCRIPT "images/postgres/toolchain.sh"
#define ARCHIVE_FILE "toolchain.tar"
#define PACKAGES_FILE "packages.json"
#define UNPACK_SECONDS 3600

struct Toolchain {
    Recipe *recipe;
    json_t *lock;  /* "packages" has the image's and the added ones; "resolved_on" has a day */
    json_t *added; /* the packages that the image lacks */
    char *image_packages_sha256;
    char *sha256;
    CacheEntry *entry; /* NULL until the archive is needed */
    char *archive;
};

/* The -dev packages belong to libraries that the image's own PostgreSQL depends on. */
static const char *const usual_tools[] = {
    "gcc",        "libc6-dev",  "make",        "bison",           "flex",
    "perl",       "pkgconf",    "ccache",      "zlib1g-dev",      "libicu-dev",
    "libssl-dev", "liblz4-dev", "libzstd-dev", "libreadline-dev", NULL,
};

static GStrv further_tools(const BuildSettings *build)
{
    g_autoptr(GStrvBuilder) tools = g_strv_builder_new();
    if (build->system == BUILD_MESON)
        g_strv_builder_add_many(tools, "meson", "ninja-build", NULL);
    if (build_has_jit(build))
        g_strv_builder_add_many(tools, "g++", "clang", "llvm", "llvm-dev", NULL);
    return g_strv_builder_end(tools);
}

/* A toolchain leaves these out, so images that differ only in their kernel share builds. */
static bool is_left_out(const char *name)
{
    return is_kernel_package(name) || g_str_has_prefix(name, "postgresql-");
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

/* Returns a lock with those of the image's packages that a toolchain needs. */
static json_t *read_lock(const Image *image, GError **error)
{
    g_autoptr(json_t) lock = json_load_file(image->lock, 0, NULL);
    g_autoptr(json_t) packages = useful_packages(json_object_get(lock, "packages"), NULL);
    if (lists_package(packages, "libc6"))
        return json_pack("{s:O}", "packages", packages);
    error_set(error, ERROR_INPUT,
              "cannot compile for the image %s: its lock names no C library" HINT
              "`build` needs an image that labrun made from packages",
              image->name);
    return NULL;
}

static char *hash_packages(const json_t *lock)
{
    g_autofree char *lines = lock_package_lines(lock);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, lines, -1);
}

/* The lock's day is the last on which any of its packages were resolved. */
static void add_packages(Toolchain *toolchain, json_t *packages, const char *day)
{
    json_array_extend(json_object_get(toolchain->lock, "packages"), packages);
    json_array_extend(toolchain->added, packages);
    if (g_strcmp0(day, json_get_text(toolchain->lock, "resolved_on")) > 0)
        json_object_set_new(toolchain->lock, "resolved_on", json_text(day));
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

/* Asks the mirror which packages some tools need, beyond those that the toolchain has so far. */
static bool resolve(const Toolchain *toolchain, const char *const *tools, CacheEntry *entry,
                    GError **error)
{
    g_autoptr(Recipe) recipe = recipe_copy(toolchain->recipe);
    for (const char *const *tool = tools; *tool; tool++)
        strings_add_once(recipe->packages, *tool);
    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(json_t) offered = cache_lock >= 0 ? fetch(recipe, NULL, error) : NULL;
    if (!offered)
        return false;

    g_autoptr(GDateTime) time = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(time, "%F");
    g_autoptr(json_t) lock =
        json_pack("{s:s, s:o}", "resolved_on", today, "packages",
                  useful_packages(offered, json_object_get(toolchain->lock, "packages")));
    g_autofree char *path = cache_file(entry, PACKAGES_FILE);
    return json_save(lock, path, error) && cache_publish(entry, error);
}

/* The mirror's answer is cached, so a toolchain never changes by itself between two campaigns. */
static bool add_tools(Toolchain *toolchain, const char *const *tools, GError **error)
{
    g_autofree char *so_far = hash_packages(toolchain->lock);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, so_far);
    for (const char *const *tool = tools; *tool; tool++)
        digest_add(digest, *tool);
    g_autofree char *key = digest_key(digest, "tools");
    g_autoptr(CacheEntry) entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !resolve(toolchain, tools, entry, error)))
        return false;
    g_autofree char *path = cache_file(entry, PACKAGES_FILE);
    g_autoptr(json_t) lock = json_load_file(path, 0, NULL);
    add_packages(toolchain, json_object_get(lock, "packages"), json_get_text(lock, "resolved_on"));
    return true;
}

static bool has_tools(const Toolchain *toolchain, const char *const *tools)
{
    for (const char *const *tool = tools; *tool; tool++)
        if (!lists_package(json_object_get(toolchain->lock, "packages"), *tool))
            return false;
    return true;
}

/* A recorded toolchain is passed over if the image has other libraries. The rerun warns of that. */
static bool add_recorded(Toolchain *toolchain, const BuildSettings *build, GError **error)
{
    const json_t *recorded = json_object_get(build->recorded, "toolchain");
    if (!streq(json_get_text(recorded, "image_packages_sha256"), toolchain->image_packages_sha256))
        return true;
    json_t *packages = json_object_get(build->recorded, "added_packages");
    const char *day = json_get_text(recorded, "resolved_on");
    const char *flawed = day ? lock_flawed_package_key(packages) : "resolved_on";
    if (flawed)
        return fail(error, ERROR_INPUT,
                    "the toolchain in builds.json is damaged: `%s` is missing or malformed" HINT
                    "restore the file; or delete it, to build with the sources and tools of today",
                    flawed);
    add_packages(toolchain, packages, day);
    return true;
}

Toolchain *toolchain_get(const Recipe *recipe, const Image *image, const BuildSettings *build,
                         GError **error)
{
    json_t *lock = read_lock(image, error);
    if (!lock)
        return NULL;
    g_autoptr(Toolchain) toolchain = g_new(Toolchain, 1);
    *toolchain = (Toolchain){.recipe = recipe_copy(recipe),
                             .lock = lock,
                             .added = json_array(),
                             .image_packages_sha256 = hash_packages(lock)};
    g_free(toolchain->recipe->name);
    toolchain->recipe->name = g_strconcat(recipe->name, "+compiler", NULL);
    if (!add_recorded(toolchain, build, error))
        return NULL;

    /* Further tools come on top of the usual ones, so all builds for an image have the same gcc. */
    g_auto(GStrv) further = further_tools(build);
    const char *const *const sets[] = {usual_tools, (const char *const *)further};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (!has_tools(toolchain, sets[i]) && !add_tools(toolchain, sets[i], error))
            return NULL;
    toolchain->sha256 = hash_packages(lock);
    return g_steal_pointer(&toolchain);
}

void toolchain_free(Toolchain *toolchain)
{
    recipe_free(toolchain->recipe);
    json_decref(toolchain->lock);
    json_decref(toolchain->added);
    g_free(toolchain->image_packages_sha256);
    g_free(toolchain->sha256);
    g_clear_pointer(&toolchain->entry, cache_close);
    g_free(toolchain->archive);
    g_free(toolchain);
}

const char *toolchain_sha256(const Toolchain *toolchain)
{
    return toolchain->sha256;
}

void toolchain_describe(const Toolchain *toolchain, json_t *record)
{
    json_object_set_new(record, "toolchain",
                        json_pack("{s:s, s:s, s:o}", "sha256", toolchain->sha256,
                                  "image_packages_sha256", toolchain->image_packages_sha256,
                                  "resolved_on",
                                  json_text(json_get_text(toolchain->lock, "resolved_on"))));
    json_object_set(record, "added_packages", toolchain->added);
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

static bool fill_entry(const Toolchain *toolchain, CacheEntry *entry, GError **error)
{
    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(json_t) packages =
        cache_lock >= 0 ? fetch(toolchain->recipe, toolchain->lock, error) : NULL;
    if (!packages)
        return false;
    progress("image %s: unpacking packages", toolchain->recipe->name);
    g_autofree char *archive = cache_file(entry, ARCHIVE_FILE);
    return unpack(packages, archive, error) && cache_publish(entry, error);
}

const char *toolchain_archive(Toolchain *toolchain, GError **error)
{
    if (toolchain->archive)
        return toolchain->archive;
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, toolchain->sha256);
    digest_add(digest, asset_text(TOOLCHAIN_SCRIPT));
    g_autofree char *key = digest_key(digest, "toolchain");
    g_autoptr(CacheEntry) entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !fill_entry(toolchain, entry, error)))
        return NULL;
    toolchain->archive = cache_file(entry, ARCHIVE_FILE);
    toolchain->entry = g_steal_pointer(&entry);
    return toolchain->archive;
}
