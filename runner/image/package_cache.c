#include "image/package_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/cache.h"
#include "base/message.h"
#include "base/wait.h"
#include "image/cached_images.h"

#define LONGEST_WAIT_SECONDS (24 * 3600)

static bool wait_for_lock(Fd lock, GError **error)
{
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    say("waiting for another labrun, which is building an image");
    for (Wait wait = wait_for(LONGEST_WAIT_SECONDS); flock(lock, LOCK_EX | LOCK_NB) != 0;)
        if (!wait_more(&wait, "the other labrun", error))
            return false;
    return true;
}

static Fd open_lock(const char *pool)
{
    g_autofree char *path = path_join(pool, "lock");
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

bool package_cache_make(GError **error)
{
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    return folder_make(pool, error) &&
           (chmod(pool, S_IRWXU) == 0 || fail_errno(error, "make private", pool));
}

Fd package_cache_lock(GError **error)
{
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    if (!package_cache_make(error))
        return -1;
    Fd lock = open_lock(pool);
    if (lock < 0)
        fail_errno(error, "lock", pool);
    else if (!wait_for_lock(lock, error))
        fd_close(&lock);
    return lock;
}

/* The files that the cached images were built from: their locks must still build offline. */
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
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    g_auto(Fd) lock = open_lock(pool);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0)
        return 0;

    const int64_t before = tree_bytes(pool);
    g_autoptr(GHashTable) locked = locked_files();
    g_autoptr(GPtrArray) names = folder_list(pool);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(pool, name);
        struct stat status;
        if (!streq(name, "lock") && !g_hash_table_contains(locked, name) &&
            lstat(path, &status) == 0 && difftime(time(NULL), status.st_mtime) >= idle_seconds)
            tree_remove(path, NULL);
    }
    return before - tree_bytes(pool);
}
