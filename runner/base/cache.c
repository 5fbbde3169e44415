#include "base/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/json_values.h"
#include "base/message.h"
#include "base/wait.h"

#define MANIFEST "manifest.json"
#define LOCK_SUFFIX ".in-use"
#define STAGE_SUFFIX ".partial"
#define LONGEST_BUILD_SECONDS (24 * 3600)

struct CacheEntry {
    char *folder;
    char *stage;
    Fd lock;
    bool filling;
    json_t *manifest; /* {sha256, xxhash, stamp} for each file name; NULL until published */
    json_t *sealed;   /* the manifest so far, while the entry is being filled */
};

char *cache_folder(void)
{
    g_autofree char *folder = path_join(g_get_user_cache_dir(), "labrun");
    return g_canonicalize_filename(folder, NULL);
}

char *cache_node_folder(void)
{
    const char *folder = g_getenv("LABRUN_NODE_DIR");
    return folder && *folder ? g_canonicalize_filename(folder, NULL) : NULL;
}

char *cache_kind_folder(CacheKind kind)
{
    static const char *const names[] = {
        [CACHE_IMAGES] = "images", [CACHE_DATA] = "data",       [CACHE_PACKAGES] = "packages",
        [CACHE_FACTS] = "facts",   [CACHE_SCRATCH] = "scratch", [CACHE_BUILDS] = "builds",
    };
    const bool is_local = kind == CACHE_DATA || kind == CACHE_FACTS || kind == CACHE_SCRATCH;
    g_autofree char *root = (is_local ? cache_node_folder() : NULL) ?: cache_folder();
    return path_join(root, names[kind]);
}

/* Returns a file's size and time, so that an untouched file need not be read again. */
static char *file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return g_strdup_printf("%" PRId64 " %" PRId64 ".%09ld", (int64_t)status.st_size,
                           (int64_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static bool file_matches(const char *path, const json_t *record)
{
    g_autofree char *stamp = file_stamp(path);
    if (!stamp || streq(stamp, json_get_text(record, "stamp")))
        return stamp != NULL;
    g_autofree char *sha256 = file_sha256(path, NULL);
    return sha256 && streq(sha256, json_get_text(record, "sha256"));
}

/* Returns the manifest, or NULL if a file is missing or has changed since it was published. */
static json_t *read_sound_manifest(const char *folder)
{
    g_autofree char *path = path_join(folder, MANIFEST);
    g_autoptr(json_t) manifest = json_load_file(path, 0, NULL);
    if (json_object_size(manifest) == 0)
        return NULL;

    for (void *at = json_object_iter(manifest); at; at = json_object_iter_next(manifest, at)) {
        g_autofree char *file = path_join(folder, json_object_iter_key(at));
        if (!file_matches(file, json_object_iter_value(at)))
            return NULL;
    }
    return g_steal_pointer(&manifest);
}

bool cache_has(CacheKind kind, const char *key)
{
    g_autofree char *kind_folder = cache_kind_folder(kind);
    g_autofree char *folder = path_join(kind_folder, key);
    g_autoptr(json_t) manifest = read_sound_manifest(folder);
    return manifest != NULL;
}

static bool try_to_use(CacheEntry *entry)
{
    if (!file_try_lock(entry->lock, FILE_LOCK_SHARED))
        return false;
    entry->manifest = read_sound_manifest(entry->folder);
    return entry->manifest != NULL;
}

static bool start_filling(CacheEntry *entry, bool renew, GError **error)
{
    if (!interrupt_check(error))
        return false;
    if (!renew && file_exists(entry->folder))
        say_warning("%s is damaged; making it again", entry->folder);
    entry->filling = true;
    entry->sealed = json_object();
    /* Images, builds and data sets hold the user's files, whose originals may be private. */
    return tree_remove(entry->stage, error) &&
           (mkdir(entry->stage, S_IRWXU) == 0 ||
            fail_errno(error, "create the folder", entry->stage));
}

CacheEntry *cache_open_unread(CacheKind kind, const char *key, bool renew, GError **error)
{
    g_autofree char *kind_folder = cache_kind_folder(kind);
    if (!folder_make(kind_folder, error))
        return NULL;

    g_autoptr(CacheEntry) entry = g_new0(CacheEntry, 1);
    entry->folder = path_join(kind_folder, key);
    entry->stage = g_strconcat(entry->folder, STAGE_SUFFIX, NULL);
    g_autofree char *lock_path = g_strconcat(entry->folder, LOCK_SUFFIX, NULL);
    entry->lock = file_open_for_lock(lock_path, 0666, error);
    if (entry->lock < 0)
        return NULL;
    futimens(entry->lock, NULL); /* The lock file's time records the entry's last use. */

    bool announced = false;
    for (Wait wait = wait_for(LONGEST_BUILD_SECONDS); renew || !try_to_use(entry);) {
        /* Another labrun may have published the entry since try_to_use() looked. */
        if (file_try_lock(entry->lock, FILE_LOCK_EXCLUSIVE) && (renew || !cache_has(kind, key)))
            return start_filling(entry, renew, error) ? g_steal_pointer(&entry) : NULL;
        file_unlock(entry->lock);
        if (!announced)
            say("waiting for another labrun, which holds %s", entry->folder);
        announced = true;
        if (!wait_more(&wait, "the other labrun", error))
            return NULL;
    }
    return g_steal_pointer(&entry);
}

/* The fast hash covers the recorded SHA-256 too, by which an image or a build is known. */
static bool contents_match(const char *path, const json_t *record)
{
    const char *recorded = json_get_text(record, "sha256") ?: "";
    g_autofree char *xxhash = file_xxhash(path, recorded, NULL);
    if (xxhash && streq(xxhash, json_get_text(record, "xxhash")))
        return true;
    g_autofree char *sha256 = file_sha256(path, NULL);
    return streq(sha256, recorded);
}

static bool all_contents_match(const CacheEntry *entry)
{
    json_t *manifest = entry->manifest;
    for (void *at = json_object_iter(manifest); at; at = json_object_iter_next(manifest, at)) {
        g_autofree char *file = path_join(entry->folder, json_object_iter_key(at));
        if (!contents_match(file, json_object_iter_value(at)))
            return false;
    }
    return true;
}

CacheEntry *cache_open(CacheKind kind, const char *key, bool renew, GError **error)
{
    g_autoptr(CacheEntry) entry = cache_open_unread(kind, key, renew, error);
    if (!entry || !cache_is_published(entry) || all_contents_match(entry))
        return g_steal_pointer(&entry);

    /* Removing the manifest marks the entry as damaged, even for a labrun that reads no file. */
    g_autofree char *manifest = path_join(entry->folder, MANIFEST);
    if (!interrupt_check(error) || !tree_remove(manifest, error))
        return NULL;
    g_clear_pointer(&entry, cache_close);
    return cache_open_unread(kind, key, false, error);
}

bool cache_is_published(const CacheEntry *entry)
{
    return entry->manifest != NULL;
}

char *cache_file(const CacheEntry *entry, const char *name)
{
    return path_join(entry->manifest ? entry->folder : entry->stage, name);
}

const char *cache_seal(CacheEntry *entry, const char *name, GError **error)
{
    g_autofree char *path = path_join(entry->stage, name);
    g_autofree char *stamp = file_stamp(path);
    if (!stamp || !streq(stamp, json_get_text(json_object_get(entry->sealed, name), "stamp"))) {
        g_autofree char *sha256 = file_sha256(path, error);
        g_autofree char *xxhash = sha256 ? file_xxhash(path, sha256, error) : NULL;
        if (!xxhash || !file_sync(path, error))
            return NULL;
        json_object_set_new(
            entry->sealed, name,
            json_pack("{s:s, s:s, s:s}", "sha256", sha256, "xxhash", xxhash, "stamp", stamp));
    }
    return json_get_text(json_object_get(entry->sealed, name), "sha256");
}

bool cache_publish(CacheEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(entry->stage);
    FOR_EACH (const char, name, names)
        if (!cache_seal(entry, name, error))
            return false;
    g_autofree char *manifest_path = path_join(entry->stage, MANIFEST);
    if (!json_save(entry->sealed, manifest_path, error) || !tree_remove(entry->folder, error))
        return false;
    if (rename(entry->stage, entry->folder) != 0)
        return fail_errno(error, "publish", entry->folder);

    entry->manifest = g_steal_pointer(&entry->sealed);
    entry->filling = false;
    file_try_lock(entry->lock, FILE_LOCK_SHARED);
    return true;
}

const char *cache_sha256(const CacheEntry *entry, const char *name)
{
    return json_get_text(json_object_get(entry->manifest, name), "sha256");
}

void cache_close(CacheEntry *entry)
{
    if (entry->filling)
        tree_remove(entry->stage, NULL);
    fd_close(&entry->lock);
    json_decref(entry->manifest);
    json_decref(entry->sealed);
    g_free(entry->folder);
    g_free(entry->stage);
    g_free(entry);
}

static int64_t remove_counting(const char *path)
{
    const int64_t before = tree_bytes(path);
    tree_remove(path, NULL);
    return before - tree_bytes(path);
}

int64_t cache_prune(CacheKind kind, double idle_seconds)
{
    g_autofree char *kind_folder = cache_kind_folder(kind);
    g_autoptr(GPtrArray) names = folder_list(kind_folder);
    int64_t freed = 0;
    FOR_EACH (const char, name, names) {
        if (!g_str_has_suffix(name, LOCK_SUFFIX))
            continue;
        /* The lock file stays: another labrun may have it open and be about to lock it. */
        g_autofree char *lock_path = path_join(kind_folder, name);
        g_auto(Fd) lock = open(lock_path, O_RDWR | O_CLOEXEC);
        struct stat status;
        if (lock < 0 || !file_try_lock(lock, FILE_LOCK_EXCLUSIVE) || fstat(lock, &status) != 0)
            continue;

        g_autofree char *folder = g_strndup(lock_path, strlen(lock_path) - strlen(LOCK_SUFFIX));
        g_autofree char *stage = g_strconcat(folder, STAGE_SUFFIX, NULL);
        freed += remove_counting(stage);
        if (difftime(time(NULL), status.st_mtime) >= idle_seconds)
            freed += remove_counting(folder);
    }
    return freed;
}

/* Returns the contents of a remembered answer's file: a line with a checksum, then the answer. */
static char *with_checksum(const char *key, const char *answer)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, key);
    digest_add(digest, answer);
    g_autofree char *sha256 = digest_sha256(digest);
    return g_strconcat(sha256, "\n", answer, NULL);
}

char *cache_recall(const char *key)
{
    g_autofree char *folder = cache_kind_folder(CACHE_FACTS);
    g_autofree char *path = path_join(folder, key);
    g_autofree char *text = NULL;
    const char *newline = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, '\n') : NULL;
    g_autofree char *expected = newline ? with_checksum(key, newline + 1) : NULL;
    return newline && streq(text, expected) ? g_strdup(newline + 1) : NULL;
}

void cache_remember(const char *key, const char *answer)
{
    g_autofree char *folder = cache_kind_folder(CACHE_FACTS);
    g_autofree char *path = path_join(folder, key);
    g_autofree char *text = with_checksum(key, answer);
    if (folder_make(folder, NULL))
        file_write(path, text, NULL);
}
