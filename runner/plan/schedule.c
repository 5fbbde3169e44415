#include "plan/schedule.h"

/* This is SplitMix64. A library's generator could change, and so change the order of a seed. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static void add_shuffled_round(GArray *schedule, const GPtrArray *variants, int round, int64_t seed)
{
    /* The seed is mixed first, or neighbouring seeds would share their rounds. */
    uint64_t state = (uint64_t)seed;
    state = next_random(&state) + (uint64_t)round;

    const unsigned first = schedule->len;
    g_array_set_size(schedule, first + variants->len);
    ScheduledTrial *trials = &g_array_index(schedule, ScheduledTrial, first);
    for (unsigned i = 0; i < variants->len; i++) {
        const uint64_t place = next_random(&state) % (i + 1);
        trials[i] = trials[place];
        trials[place] = (ScheduledTrial){.round = round, .variant = variants->pdata[i]};
    }
}

static void add_reversed_round(GArray *schedule, unsigned trial_count, int round)
{
    const unsigned end = schedule->len;
    for (unsigned i = 1; i <= trial_count; i++) {
        const ScheduledTrial scheduled = {
            .round = round, .variant = g_array_index(schedule, ScheduledTrial, end - i).variant};
        g_array_append_val(schedule, scheduled);
    }
}

GArray *schedule_new(const GPtrArray *variants, int rounds, int64_t seed)
{
    GArray *schedule = g_array_new(false, true, sizeof(ScheduledTrial));
    for (int round = 1; round <= rounds; round++) {
        if (round % 2 == 1)
            add_shuffled_round(schedule, variants, round, seed);
        else
            add_reversed_round(schedule, variants->len, round);
    }
    return schedule;
}
