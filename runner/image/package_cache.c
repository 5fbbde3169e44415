#include "image/package_cache.h"

#include <sys/stat.h>

#include "base/cache.h"
#include "base/message.h"
#include "image/image.h"
#include "image/image_lock.h"

#define LONGEST_WAIT_SECONDS (24 * 3600)

static Fd open_lock(GError **error)
{
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *path = path_join(folder, "lock");
    return file_open_for_lock(path, 0666, error);
}

bool package_cache_make(GError **error)
{
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    return folder_make(folder, error) &&
           (chmod(folder, S_IRWXU) == 0 || fail_errno(error, "make private", folder));
}

Fd package_cache_lock(GError **error)
{
    Fd lock = package_cache_make(error) ? open_lock(error) : -1;
    if (lock < 0 || file_try_lock(lock, FILE_LOCK_EXCLUSIVE))
        return lock;
    say("waiting for another labrun, which is building an image");
    if (!file_lock(lock, "the other labrun", LONGEST_WAIT_SECONDS, error))
        fd_close(&lock);
    return lock;
}

char *package_cache_file(const char *sha256)
{
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    return g_strdup_printf("%s/%s.deb", folder, sha256);
}

char *package_cache_log(const char *name)
{
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    return g_strdup_printf("%s/%s.log", folder, name);
}

bool package_cache_copy(const char *resolved, const char *folder, GError **error)
{
    g_autoptr(json_t) packages = lock_packages_in(resolved);
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *package = json_array_get(packages, i);
        g_autofree char *cached = package_cache_file(json_get_text(package, "sha256"));
        g_autofree char *copy =
            g_strdup_printf("%s/%s.deb", folder, json_get_text(package, "name"));
        if (!folder_make(folder, error) || !file_copy(cached, copy, error))
            return false;
    }
    return true;
}

/* Returns the packages of the cached images, whose locks must still build with no network. */
static GHashTable *locked_files(void)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) images = cached_images();
    FOR_EACH (const CachedImage, image, images) {
        const json_t *packages = json_object_get(image->lock, "packages");
        for (size_t i = 0; i < json_array_size(packages); i++) {
            const char *sha256 = json_get_text(json_array_get(packages, i), "sha256");
            g_hash_table_add(files, g_strconcat(sha256 ?: "", ".deb", NULL));
        }
    }
    return files;
}

int64_t package_cache_prune(double idle_seconds)
{
    g_autofree char *folder = cache_kind_folder(CACHE_PACKAGES);
    g_auto(Fd) lock = open_lock(NULL);
    if (lock < 0 || !file_try_lock(lock, FILE_LOCK_EXCLUSIVE))
        return 0;

    const int64_t before = tree_bytes(folder);
    g_autoptr(GHashTable) locked = locked_files();
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        struct stat status;
        if (!streq(name, "lock") && !g_hash_table_contains(locked, name) &&
            lstat(path, &status) == 0 && difftime(time(NULL), status.st_mtime) >= idle_seconds)
            tree_remove(path, NULL);
    }
    return before - tree_bytes(folder);
}
