#include "suite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/file.h"

static CacheEntry *open_entry(const char *key, bool renew)
{
    g_autoptr(GError) error = NULL;
    CacheEntry *entry = cache_open(SHELF_DATA, key, renew, &error);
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
    g_assert_false(cache_has(SHELF_DATA, "key"));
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
    g_assert_true(cache_has(SHELF_DATA, "key"));
    g_assert_false(file_exists(staged));
}

TEST(cache, a_changed_or_missing_file_is_noticed)
{
    g_autofree char *changed = publish("changed", "abc");
    g_autofree char *missing = publish("missing", "abc");
    g_assert_true(file_write(changed, "abd", NULL));
    set_old_time(changed);
    g_assert_no_errno(unlink(missing));
    g_assert_false(cache_has(SHELF_DATA, "changed"));
    g_assert_false(cache_has(SHELF_DATA, "missing"));

    g_autoptr(CacheEntry) entry = open_entry("changed", false);
    g_assert_false(cache_is_published(entry));
    fill(entry, "abc");
    g_assert_true(cache_publish(entry, NULL));
    g_assert_true(cache_has(SHELF_DATA, "changed"));
}

TEST(cache, a_new_time_alone_is_no_damage)
{
    g_autofree char *path = publish("key", "abc");
    set_old_time(path);
    g_assert_true(cache_has(SHELF_DATA, "key"));
}

TEST(cache, pruning_spares_what_is_open_or_recent)
{
    g_autofree char *idle = publish("idle", "abc");
    g_autofree char *used = publish("used", "abc");
    g_autoptr(CacheEntry) user = open_entry("used", false);
    g_autoptr(CacheEntry) builder = open_entry("filling", false);
    fill(builder, "abc");

    g_assert_cmpint(cache_prune(SHELF_DATA, 86400), ==, 0);
    g_assert_true(file_exists(idle));
    cache_prune(SHELF_DATA, 0);
    g_assert_false(file_exists(idle));
    g_assert_true(cache_is_published(user) && file_exists(used));
    g_assert_true(cache_publish(builder, NULL));
    g_assert_true(cache_has(SHELF_DATA, "filling"));
}

TEST(cache, answers_are_remembered)
{
    g_assert_null(cache_recall("question"));
    cache_remember("question", "answer");
    g_autofree char *answer = cache_recall("question");
    g_assert_cmpstr(answer, ==, "answer");
}
