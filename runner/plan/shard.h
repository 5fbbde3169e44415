/* How a schedule's rounds are shared out among machines. */
#pragma once

#include "base/units.h"

typedef struct {
    int first; /* from 1 */
    int last;
} RoundRange;

static inline int range_length(RoundRange range)
{
    return range.last - range.first + 1;
}

static inline bool range_holds(RoundRange range, int round)
{
    return round >= range.first && round <= range.last;
}

/* K of N. All zeros stand for the whole. */
typedef struct {
    int number;
    int count;
} Shard;

/* "2/3". Refuses more shards than there are rounds. */
bool shard_parse(const char *text, int rounds, Shard *shard, GError **error);

/*
 * A shard's rounds. A round stays with its mirror image, which cancels the machine's drift, unless
 * that would leave a shard with none. Stored shards rely on this division: it must never change.
 */
RoundRange shard_rounds(Shard shard, RoundRange whole);
/* The most shards that part no round from its mirror image. */
int count_round_pairs(RoundRange whole);
/* "6 rounds", or for a shard "rounds 3 to 4 of 6" */
ShortText format_rounds(Shard shard, int rounds);
