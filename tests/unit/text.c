#include "suite.h"

#include "base/digest.h"
#include "base/process.h"
#include "base/text.h"

TEST(text, suggests_a_near_word_or_else_lists_all)
{
    g_autoptr(GPtrArray) keys = list_new(g_free);
    strings_add_all(keys, "rounds", "workload", NULL);
    g_autofree char *near = suggestion("Ronuds", keys, "keys");
    g_autofree char *far = suggestion("colour", keys, "keys");
    g_assert_cmpstr(near, ==, "did you mean \"rounds\"?");
    g_assert_cmpstr(far, ==, "the keys are: rounds, workload");
}

TEST(text, relevant_lines_prefer_marked_ones)
{
    const char *log = "FATAL: one\nLOG: two\n\nLOG: three\n";
    g_autofree char *marked = relevant_lines(log, ARGV("FATAL"), 2);
    g_autofree char *last = relevant_lines(log, ARGV("PANIC"), 2);
    g_assert_cmpstr(marked, ==, "FATAL: one");
    g_assert_cmpstr(last, ==, "LOG: two\nLOG: three");
}

TEST(text, line_after_matches_only_the_start_of_a_line)
{
    const char *smaps = "KernelPageSize: 4 kB\nSize:   280 kB";
    g_autofree char *size = line_after(smaps, "Size:");
    g_assert_cmpstr(size, ==, "280 kB");
    g_assert_null(line_after(smaps, "Rss:"));
}

TEST(text, pairs_keep_their_first_place_and_last_value)
{
    g_autoptr(GPtrArray) pairs = pairs_new();
    pairs_set(pairs, "b", "1");
    pairs_set(pairs, "a", "2");
    g_autoptr(GPtrArray) copy = pairs_copy(pairs);
    pairs_set(pairs, "b", "3");
    g_assert_cmpuint(pairs->len, ==, 2);
    g_assert_cmpstr(((Pair *)pairs->pdata[0])->value, ==, "3");
    g_assert_cmpstr(pairs_get(copy, "b"), ==, "1");
    g_assert_null(pairs_get(pairs, "c"));
}

static char *digest_of(const char *first, const char *second)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, first);
    digest_add(digest, second);
    return digest_sha256(digest);
}

TEST(text, digests_keep_their_inputs_apart)
{
    g_autofree char *ab_c = digest_of("ab", "c");
    g_autofree char *again = digest_of("ab", "c");
    g_autofree char *a_bc = digest_of("a", "bc");
    g_autofree char *with_null = digest_of("a", NULL);
    g_autofree char *with_empty = digest_of("a", "");
    g_assert_cmpstr(ab_c, ==, again);
    g_assert_cmpstr(ab_c, !=, a_bc);
    g_assert_cmpstr(with_null, !=, with_empty);
}
