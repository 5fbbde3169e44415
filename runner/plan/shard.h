/* A shard is the part of a schedule's rounds that one machine runs. */
#pragma once

#include "base/units.h"

typedef struct {
    int first; /* the first round's number, from 1 */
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

/* Shard `number` of `count`. All zeros stand for the whole campaign. */
typedef struct {
    int number;
    int count;
} Shard;

/* Parses a text such as "2/3". Refuses more shards than there are rounds. */
bool shard_parse(const char *text, int rounds, Shard *shard, GError **error);

/*
 * Returns a shard's rounds. An odd round stays with the next, which reverses it and so cancels the
 * machine's drift, unless that would leave a shard with no round. Stored shards rely on this
 * division: it must never change.
 */
RoundRange shard_rounds(Shard shard, RoundRange whole);
/* Returns a shard's share of the profiled rounds. With more shards than those, it may be empty. */
RoundRange shard_profile_rounds(Shard shard, int rounds);
/* Returns the largest number of shards that keeps every such pair of rounds together. */
int count_round_pairs(RoundRange whole);
/* Returns "6 rounds", or for a shard "rounds 3 to 4 of 6". */
ShortText format_rounds(Shard shard, int rounds);
