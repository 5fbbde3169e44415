#include "suite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/file.h"

static CacheEntry *open_entry(const char *key, bool renew)
{
    g_autoptr(GError) error = NULL;
    CacheEntry *entry = cache_open(CACHE_DATA, key, renew, &error);
    g_assert_no_error(error);
    return entry;
}

static void fill(const CacheEntry *entry, const char *text)
{
    g_autofree char *path = cache_file(entry, "disk");
    g_assert_true(file_write(path, text, NULL));
}

/* Returns the path of the entry's one file. */
static char *publish(const char *key, const char *text)
{
    g_autoptr(CacheEntry) entry = open_entry(key, true);
    fill(entry, text);
    g_assert_true(cache_publish(entry, NULL));
    return cache_file(entry, "disk");
}

static void set_old_time(const char *path)
{
    const struct timespec times[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    g_assert_no_errno(utimensat(AT_FDCWD, path, times, 0));
}

TEST(cache, an_entry_appears_only_when_published)
{
    g_autoptr(CacheEntry) entry = open_entry("key", false);
    fill(entry, "abc");
    g_assert_false(cache_is_published(entry));
    g_assert_false(cache_has(CACHE_DATA, "key"));
    g_assert_true(cache_publish(entry, NULL));

    g_autoptr(CacheEntry) second_user = open_entry("key", false);
    g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "abc", -1);
    g_assert_true(cache_is_published(second_user));
    g_assert_cmpstr(cache_sha256(second_user, "disk"), ==, sha256);
}

TEST(cache, a_file_that_changes_once_sealed_is_read_again)
{
    g_autoptr(CacheEntry) entry = open_entry("key", false);
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "abc", -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "abcd", -1);
    fill(entry, "abc");
    g_assert_cmpstr(cache_seal(entry, "disk", NULL), ==, first);
    fill(entry, "abcd");
    g_assert_true(cache_publish(entry, NULL));
    g_assert_cmpstr(cache_sha256(entry, "disk"), ==, second);
}

TEST(cache, an_abandoned_renewal_keeps_the_old_entry)
{
    g_autofree char *path = publish("key", "old");
    CacheEntry *entry = open_entry("key", true);
    fill(entry, "new");
    g_autofree char *staged = cache_file(entry, "disk");
    cache_close(entry);

    g_autofree char *text = file_read_tail(path);
    g_assert_cmpstr(text, ==, "old");
    g_assert_true(cache_has(CACHE_DATA, "key"));
    g_assert_false(file_exists(staged));
}

TEST(cache, a_changed_or_missing_file_is_noticed)
{
    g_autofree char *changed = publish("changed", "abc");
    g_autofree char *missing = publish("missing", "abc");
    g_assert_true(file_write(changed, "abd", NULL));
    set_old_time(changed);
    g_assert_no_errno(unlink(missing));
    g_assert_false(cache_has(CACHE_DATA, "changed"));
    g_assert_false(cache_has(CACHE_DATA, "missing"));

    g_autoptr(CacheEntry) entry = open_entry("changed", false);
    g_assert_false(cache_is_published(entry));
    fill(entry, "abc");
    g_assert_true(cache_publish(entry, NULL));
    g_assert_true(cache_has(CACHE_DATA, "changed"));
}

/* As a failing disk would: the file keeps its size and its time. */
static void flip_a_bit(const char *path, off_t offset)
{
    g_auto(Fd) fd = open(path, O_RDWR | O_CLOEXEC);
    struct stat before;
    unsigned char byte;
    g_assert_no_errno(fstat(fd, &before));
    g_assert_cmpint(pread(fd, &byte, 1, offset), ==, 1);
    byte ^= 1;
    g_assert_cmpint(pwrite(fd, &byte, 1, offset), ==, 1);
    g_assert_no_errno(futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}));
}

TEST(cache, damage_that_keeps_size_and_time_is_found_before_use)
{
    g_autofree char *text = g_strnfill(200000, 'a');
    g_autofree char *path = publish("key", text);
    flip_a_bit(path, 150000);
    CacheEntry *unread = cache_open_unread(CACHE_DATA, "key", false, NULL);
    g_assert_true(cache_is_published(unread));
    cache_close(unread);

    g_autoptr(CacheEntry) entry = open_entry("key", false);
    g_assert_false(cache_is_published(entry));
    g_assert_false(cache_has(CACHE_DATA, "key"));
}

TEST(cache, a_damaged_record_of_a_hash_is_not_handed_on)
{
    g_autofree char *path = publish("key", "abc");
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *manifest = path_join(folder, "manifest.json");
    g_autofree char *text = file_read_tail(manifest);
    g_autofree char *sha256 = file_sha256(path, NULL);
    flip_a_bit(manifest, strstr(text, sha256) - text);

    g_autoptr(CacheEntry) entry = open_entry("key", false);
    g_assert_false(cache_is_published(entry));
}

TEST(cache, an_entry_is_closed_to_other_users)
{
    g_autofree char *path = publish("key", "abc");
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    g_assert_no_errno(stat(folder, &status));
    g_assert_cmpint(status.st_mode & ACCESSPERMS, ==, 0700);
}

TEST(cache, a_new_time_alone_is_no_damage)
{
    g_autofree char *path = publish("key", "abc");
    set_old_time(path);
    g_assert_true(cache_has(CACHE_DATA, "key"));
}

TEST(cache, pruning_spares_what_is_open_or_recent)
{
    g_autofree char *idle = publish("idle", "abc");
    g_autofree char *used = publish("used", "abc");
    g_autoptr(CacheEntry) user = open_entry("used", false);
    g_autoptr(CacheEntry) builder = open_entry("filling", false);
    fill(builder, "abc");

    g_assert_cmpint(cache_prune(CACHE_DATA, 86400), ==, 0);
    g_assert_true(file_exists(idle));
    cache_prune(CACHE_DATA, 0);
    g_assert_false(file_exists(idle));
    g_assert_true(cache_is_published(user) && file_exists(used));
    g_assert_true(cache_publish(builder, NULL));
    g_assert_true(cache_has(CACHE_DATA, "filling"));
}

TEST(cache, answers_are_remembered)
{
    g_assert_null(cache_recall("question"));
    cache_remember("question", "answer");
    g_autofree char *answer = cache_recall("question");
    g_assert_cmpstr(answer, ==, "answer");
}

TEST(cache, a_damaged_answer_is_forgotten)
{
    cache_remember("segment", "4096");
    g_autofree char *folder = cache_kind_folder(CACHE_FACTS);
    g_autofree char *path = path_join(folder, "segment");
    g_autofree char *text = file_read_tail(path);
    flip_a_bit(path, (off_t)strlen(text) - 1);
    g_assert_null(cache_recall("segment"));
}
