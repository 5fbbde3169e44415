#include "plan/shard.h"

bool shard_parse(const char *text, int rounds, Shard *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    int64_t number, count;
    if (g_strv_length(parts) != 2 || !parse_integer(parts[0], &number) ||
        !parse_integer(parts[1], &count) || number < 1 || number > count)
        return fail(error, ERROR_INPUT,
                    "--shard %s is not valid" HINT "give K/N with K from 1 to N, such as 2/3",
                    text);
    if (count > rounds)
        return fail(error, ERROR_INPUT,
                    "%s cannot share %s" HINT "a round stays whole: ask for fewer shards",
                    format_count(count, "shard").text, format_count(rounds, "round").text);
    *shard = (Shard){(int)number, (int)count};
    return true;
}

int count_round_pairs(RoundRange whole)
{
    return (range_length(whole) + 1) / 2;
}

/* Returns how many rounds the first `shards` of `count` take together. */
static int rounds_taken(int shards, int count, RoundRange whole)
{
    const int rounds = range_length(whole);
    const int64_t pairs = count_round_pairs(whole);
    if (count > pairs)
        return shards + MIN(shards, rounds - count);
    return MIN(2 * (int)((shards * pairs + count - 1) / count), rounds);
}

RoundRange shard_rounds(Shard shard, RoundRange whole)
{
    if (shard.count == 0)
        return whole;
    return (RoundRange){whole.first + rounds_taken(shard.number - 1, shard.count, whole),
                        whole.first + rounds_taken(shard.number, shard.count, whole) - 1};
}

RoundRange shard_profile_rounds(Shard shard, int rounds)
{
    if (shard.number > rounds)
        return (RoundRange){1, 0};
    return shard_rounds((Shard){shard.number, MIN(shard.count, rounds)}, (RoundRange){1, rounds});
}

ShortText format_rounds(Shard shard, int rounds)
{
    const RoundRange own = shard_rounds(shard, (RoundRange){1, rounds});
    ShortText words = format_count(rounds, "round");
    if (shard.count > 0 && own.first == own.last)
        g_snprintf(words.text, sizeof words.text, "round %d of %d", own.first, rounds);
    else if (shard.count > 0)
        g_snprintf(words.text, sizeof words.text, "rounds %d to %d of %d", own.first, own.last,
                   rounds);
    return words;
}
