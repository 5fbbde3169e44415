#include "pgbuild/toolchain.h"

#include "base/asset.h"
#include "base/carried.h"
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

/* The locked packages of one platform. */
typedef struct {
    Recipe *recipe;
    const ImageKind *image_kind;
    const char *record_key; /* the key under which a build's record lists `added` */
    json_t *lock;           /* "packages" has all of them; "resolved_on" has a day */
    json_t *added;          /* the packages that the image lacks */
    /* For the controller's set, the hash of the image's packages. Each image has its own set. */
    const char *companion_sha256;
} PackageSet;

struct Toolchain {
    PackageSet target;
    PackageSet controller; /* all zeros unless the target's platform is foreign */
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

/* The controller's packages are only fetched, and need none of what makes a guest boot. */
static const ImageKind tools_kind = {
    .name = "tools", .packages = (const char *const[]){NULL}, .assets = "images/postgres"};

/* The programs that do a build's work, and would take ten times as long under an emulator. */
static GStrv cross_tools(const Platform *platform)
{
    g_autofree char *compiler =
        g_strdelimit(g_strconcat("gcc-", platform->triplet, NULL), "_", '-');
    g_autoptr(GStrvBuilder) tools = g_strv_builder_new();
    g_strv_builder_add_many(tools, compiler, "qemu-user", "mawk", "make", "bison", "flex", "perl",
                            "ccache", NULL);
    return g_strv_builder_end(tools);
}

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

/* A cross compiler comes with a copy of the C library, which would hide the image's own. */
static bool is_cross_libc(const char *name)
{
    return g_pattern_match_simple("libc6-*-cross", name);
}

/* Returns the packages that a toolchain needs, except those in `known`, which may be NULL. */
static json_t *useful_packages(const json_t *packages, const json_t *known)
{
    json_t *useful = json_array();
    for (size_t i = 0; i < json_array_size(packages); i++) {
        json_t *package = json_array_get(packages, i);
        const char *name = json_get_text(package, "name");
        if (name && !is_left_out(name) && !is_cross_libc(name) && !lists_package(known, name))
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
static void add_packages(PackageSet *set, json_t *packages, const char *day)
{
    json_array_extend(json_object_get(set->lock, "packages"), packages);
    json_array_extend(set->added, packages);
    if (g_strcmp0(day, json_get_text(set->lock, "resolved_on")) > 0)
        json_object_set_new(set->lock, "resolved_on", json_text(day));
}

/* Fetches the locked packages into the cache, or with no lock, the mirror's current ones. */
static json_t *fetch(const Recipe *recipe, const ImageKind *image_kind, const json_t *locked,
                     GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    const TreeRequest request = {
        .recipe = recipe, .image_kind = image_kind, .locked = locked, .workspace = workspace};
    g_autofree char *resolved = workspace ? tree_build(&request, error) : NULL;
    return resolved ? lock_packages_in(resolved) : NULL;
}

/* Asks the mirror which packages some tools need, beyond those that the set has so far. */
static bool resolve(const PackageSet *set, const char *const *tools, CacheEntry *entry,
                    GError **error)
{
    g_autoptr(Recipe) recipe = recipe_copy(set->recipe);
    for (const char *const *tool = tools; *tool; tool++)
        strings_add_once(recipe->packages, *tool);
    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(json_t) offered =
        cache_lock >= 0 ? fetch(recipe, set->image_kind, NULL, error) : NULL;
    if (!offered)
        return false;

    g_autoptr(GDateTime) time = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(time, "%F");
    g_autoptr(json_t) lock =
        json_pack("{s:s, s:o}", "resolved_on", today, "packages",
                  useful_packages(offered, json_object_get(set->lock, "packages")));
    g_autofree char *path = cache_file(entry, PACKAGES_FILE);
    return json_save(lock, path, error) && cache_publish(entry, error);
}

/* The mirror's answer is cached, so a toolchain never changes by itself between two campaigns. */
static bool add_tools(PackageSet *set, const char *const *tools, GError **error)
{
    g_autofree char *so_far = hash_packages(set->lock);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, so_far);
    if (set->companion_sha256)
        digest_add(digest, set->companion_sha256);
    for (const char *const *tool = tools; *tool; tool++)
        digest_add(digest, *tool);
    g_autofree char *key = digest_key(digest, "tools");
    g_autoptr(CacheEntry) entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !resolve(set, tools, entry, error)))
        return false;
    g_autofree char *path = cache_file(entry, PACKAGES_FILE);
    g_autoptr(json_t) lock = json_load_file(path, 0, NULL);
    add_packages(set, json_object_get(lock, "packages"), json_get_text(lock, "resolved_on"));
    return true;
}

static bool has_tools(const PackageSet *set, const char *const *tools)
{
    for (const char *const *tool = tools; *tool; tool++)
        if (!lists_package(json_object_get(set->lock, "packages"), *tool))
            return false;
    return true;
}

static bool is_cross(const Toolchain *toolchain)
{
    return toolchain->controller.recipe != NULL;
}

static bool add_recorded_packages(PackageSet *set, const json_t *record, GError **error)
{
    json_t *packages = json_object_get(record, set->record_key);
    const char *day = json_get_text(json_object_get(record, "toolchain"), "resolved_on");
    const char *flawed = day ? lock_flawed_package_key(packages) : "resolved_on";
    if (flawed)
        return fail(error, ERROR_INPUT,
                    "the toolchain in builds.json is damaged: `%s` is missing or malformed" HINT
                    "restore the file; or delete it, to build with the sources and tools of today",
                    flawed);
    add_packages(set, packages, day);
    return true;
}

/*
 * A recorded toolchain is passed over if the image has other libraries, and a native one lacks the
 * controller's packages. The rerun warns of both.
 */
static bool add_recorded(Toolchain *toolchain, const json_t *record, GError **error)
{
    const json_t *recorded = json_object_get(record, "toolchain");
    if (!streq(json_get_text(recorded, "image_packages_sha256"), toolchain->image_packages_sha256))
        return true;
    PackageSet *controller = &toolchain->controller;
    return add_recorded_packages(&toolchain->target, record, error) &&
           (!is_cross(toolchain) || !json_object_get(record, controller->record_key) ||
            add_recorded_packages(controller, record, error));
}

/* The controller's programs come from the image's own suite, so they have the same versions. */
static PackageSet controller_set(const Recipe *for_image, const char *image_packages_sha256)
{
    Recipe *recipe = recipe_copy(for_image);
    g_free(recipe->name);
    recipe->name = g_strconcat(for_image->name, "+cross-compiler", NULL);
    recipe->platform = controller_platform();
    recipe->postgres = 0;
    kernel_choice_clear(&recipe->kernel);
    recipe->kernel = (KernelChoice){KERNEL_UNSET, NULL};
    g_ptr_array_set_size(recipe->packages, 0);
    g_ptr_array_set_size(recipe->sources, 0);
    return (PackageSet){
        recipe,       &tools_kind,          "controller_packages", json_pack("{s:[]}", "packages"),
        json_array(), image_packages_sha256};
}

static bool need_tools(PackageSet *set, const char *const *tools, GError **error)
{
    return has_tools(set, tools) || add_tools(set, tools, error);
}

/* Further tools come on top of the usual ones, so all builds for an image have the same gcc. */
static bool choose_packages(Toolchain *toolchain, const BuildSettings *build, GError **error)
{
    PackageSet *target = &toolchain->target;
    PackageSet *native = is_cross(toolchain) ? &toolchain->controller : target;
    g_auto(GStrv) cross = cross_tools(target->recipe->platform);
    g_auto(GStrv) further = further_tools(build);
    return add_recorded(toolchain, build->recorded, error) &&
           need_tools(target, usual_tools, error) &&
           (!is_cross(toolchain) || need_tools(native, (const char *const *)cross, error)) &&
           need_tools(native, (const char *const *)further, error);
}

/* Returns a lock of all packages, in the order in which they are unpacked. */
static json_t *whole_lock(const Toolchain *toolchain)
{
    json_t *packages = json_copy(json_object_get(toolchain->target.lock, "packages"));
    if (is_cross(toolchain))
        json_array_extend(packages, json_object_get(toolchain->controller.lock, "packages"));
    return json_pack("{s:o}", "packages", packages);
}

Toolchain *toolchain_get(const Recipe *recipe, const Image *image, const BuildSettings *build,
                         GError **error)
{
    json_t *lock = read_lock(image, error);
    if (!lock)
        return NULL;
    g_autoptr(Toolchain) toolchain = g_new(Toolchain, 1);
    *toolchain = (Toolchain){.target = {recipe_copy(recipe), &guest_image_kind, "added_packages",
                                        lock, json_array(), NULL},
                             .image_packages_sha256 = hash_packages(lock)};
    g_free(toolchain->target.recipe->name);
    toolchain->target.recipe->name = g_strconcat(recipe->name, "+compiler", NULL);
    if (platform_is_foreign(recipe->platform))
        toolchain->controller = controller_set(recipe, toolchain->image_packages_sha256);
    if (!choose_packages(toolchain, build, error))
        return NULL;
    g_autoptr(json_t) whole = whole_lock(toolchain);
    toolchain->sha256 = hash_packages(whole);
    return g_steal_pointer(&toolchain);
}

static void package_set_clear(PackageSet *set)
{
    g_clear_pointer(&set->recipe, recipe_free);
    json_decref(set->lock);
    json_decref(set->added);
}

void toolchain_free(Toolchain *toolchain)
{
    package_set_clear(&toolchain->target);
    package_set_clear(&toolchain->controller);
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
    const PackageSet *target = &toolchain->target;
    const PackageSet *controller = &toolchain->controller;
    const char *day = json_get_text(target->lock, "resolved_on");
    const char *other_day = json_get_text(controller->lock, "resolved_on");
    json_object_set_new(
        record, "toolchain",
        json_pack("{s:s, s:s, s:o, s:s*}", "sha256", toolchain->sha256, "image_packages_sha256",
                  toolchain->image_packages_sha256, "resolved_on",
                  json_text(g_strcmp0(day, other_day) < 0 ? other_day : day), "cross_compiles_on",
                  is_cross(toolchain) ? controller_platform()->name : NULL));
    json_object_set(record, target->record_key, target->added);
    if (is_cross(toolchain))
        json_object_set(record, controller->record_key, controller->added);
}

static bool write_emulation_library(const PackageSet *set, const char *libraries, GError **error)
{
    const Platform *platform = set->recipe->platform;
    g_autofree char *folder = path_join(libraries, platform->triplet);
    g_autofree char *path = path_join(folder, "emulate.so");
    g_autoptr(GBytes) library = carried_bytes(CARRIED_EMULATION_LIBRARY, platform);
    return folder_make(folder, error) && file_write_bytes(path, library, 0644, error);
}

static bool unpack(const Toolchain *toolchain, const char *archive, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autofree char *libraries = path_join(workspace->scratch, "libraries");
    if (is_cross(toolchain) && (!write_emulation_library(&toolchain->target, libraries, error) ||
                                !write_emulation_library(&toolchain->controller, libraries, error)))
        return false;

    g_autoptr(GPtrArray) argv = tree_sandbox();
    const char *machine = is_cross(toolchain) ? toolchain->target.recipe->platform->machine : "";
    strings_add_all(argv, "sh", "-c", asset_text(TOOLCHAIN_SCRIPT), "sh", workspace->runtime,
                    archive, machine, libraries, NULL);
    g_autoptr(json_t) whole = whole_lock(toolchain);
    const json_t *packages = json_object_get(whole, "packages");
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

static bool fetch_locked(const PackageSet *set, GError **error)
{
    g_autoptr(json_t) packages = fetch(set->recipe, set->image_kind, set->lock, error);
    return packages != NULL;
}

static bool fill_entry(const Toolchain *toolchain, CacheEntry *entry, GError **error)
{
    g_auto(Fd) cache_lock = package_cache_lock(error);
    if (cache_lock < 0 || !fetch_locked(&toolchain->target, error) ||
        (is_cross(toolchain) && !fetch_locked(&toolchain->controller, error)))
        return false;
    progress("image %s: unpacking packages", toolchain->target.recipe->name);
    g_autofree char *archive = cache_file(entry, ARCHIVE_FILE);
    return unpack(toolchain, archive, error) && cache_publish(entry, error);
}

static void digest_add_emulation_library(Digest *digest, const PackageSet *set)
{
    g_autoptr(GBytes) library = carried_bytes(CARRIED_EMULATION_LIBRARY, set->recipe->platform);
    g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, library);
    digest_add(digest, sha256);
}

const char *toolchain_archive(Toolchain *toolchain, GError **error)
{
    if (toolchain->archive)
        return toolchain->archive;
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, toolchain->sha256);
    digest_add(digest, asset_text(TOOLCHAIN_SCRIPT));
    if (is_cross(toolchain)) {
        digest_add_emulation_library(digest, &toolchain->target);
        digest_add_emulation_library(digest, &toolchain->controller);
    }
    g_autofree char *key = digest_key(digest, "toolchain");
    g_autoptr(CacheEntry) entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !fill_entry(toolchain, entry, error)))
        return NULL;
    toolchain->archive = cache_file(entry, ARCHIVE_FILE);
    toolchain->entry = g_steal_pointer(&entry);
    return toolchain->archive;
}
