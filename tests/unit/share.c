#include "suite.h"

#include "base/text.h"
#include "plan/shard.h"

static char *division(int rounds, int count)
{
    g_autoptr(GPtrArray) shares = list_new(g_free);
    for (int number = 1; number <= count; number++) {
        const RoundRange own = shard_rounds((Shard){number, count}, (RoundRange){1, rounds});
        strings_add(shares, "%d-%d", own.first, own.last);
    }
    return strings_join(shares, " ");
}

TEST(share, the_division_that_stored_shards_rely_on)
{
    static const struct {
        int rounds;
        int count;
        const char *shares;
    } cases[] = {
        {6, 1, "1-6"},     {6, 2, "1-4 5-6"}, {6, 3, "1-2 3-4 5-6"},   {6, 4, "1-2 3-4 5-5 6-6"},
        {2, 2, "1-1 2-2"}, {5, 2, "1-4 5-5"}, {10, 3, "1-4 5-8 9-10"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shares = division(cases[i].rounds, cases[i].count);
        g_assert_cmpstr(shares, ==, cases[i].shares);
    }
}

TEST(share, every_round_is_in_one_shard_and_with_its_mirror_where_it_can_be)
{
    for (RoundRange whole = {1, 1}; whole.last <= 40; whole.last++) {
        for (int count = 1; count <= whole.last; count++) {
            int next = 1;
            for (int number = 1; number <= count; number++) {
                const RoundRange own = shard_rounds((Shard){number, count}, whole);
                g_assert_cmpint(own.first, ==, next);
                g_assert_cmpint(own.last, >=, own.first);
                g_assert_true(own.first % 2 == 1 || count > count_round_pairs(whole));
                next = own.last + 1;
            }
            g_assert_cmpint(next, ==, whole.last + 1);
        }
    }
}
