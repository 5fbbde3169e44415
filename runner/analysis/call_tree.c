#include "analysis/call_tree.h"

#include <math.h>

/* perf gives no stack that is nearly so deep, and the walks over a tree recurse. */
#define DEEPEST_STACK 300
/* No graph draws a frame with less than this share of the time, so it needs no test. */
#define LEAST_TESTED_SHARE 0.001

bool frame_is_in_kernel(const char *name)
{
    return g_str_has_suffix(name, KERNEL_FRAME_SUFFIX);
}

bool frame_is_unnamed(const char *name)
{
    return *name == '[';
}

char *frame_function(const char *name)
{
    return g_strndup(name,
                     strlen(name) - (frame_is_in_kernel(name) ? strlen(KERNEL_FRAME_SUFFIX) : 0));
}

/* Only rounds that both sides ran on one machine are compared. */
static bool is_paired(const SampledRounds *rounds, const SampledRounds *others, size_t round)
{
    return isfinite(rounds->sample_us[round]) && isfinite(others->sample_us[round]) &&
           streq(rounds->machines[round], others->machines[round]);
}

TimeChange rounds_time_change(const SampledRounds *rounds, const double *us,
                              const SampledRounds *baseline_rounds, const double *baseline_us,
                              bool is_sequential)
{
    g_autofree TimePair *pairs = g_new(TimePair, rounds->count);
    size_t count = 0;
    for (size_t round = 0; round < rounds->count; round++) {
        if (!is_paired(rounds, baseline_rounds, round))
            continue;
        const double subject = us ? us[round] : 0;
        const double baseline = baseline_us ? baseline_us[round] : 0;
        /* A count of samples has a variance as large as itself. */
        pairs[count++] = (TimePair){subject, baseline,
                                    subject * rounds->sample_us[round] +
                                        baseline * baseline_rounds->sample_us[round]};
    }
    return time_change_estimate(pairs, count, is_sequential);
}

static double paired_mean_us(const SampledRounds *rounds, const SampledRounds *others,
                             const double *us)
{
    double sum = 0;
    int count = 0;
    for (size_t round = 0; round < rounds->count; round++) {
        if (is_paired(rounds, others, round)) {
            sum += us[round];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

double rounds_mean_us(const SampledRounds *rounds, const double *us)
{
    return paired_mean_us(rounds, rounds, us);
}

Frame *call_tree_new(size_t round_count)
{
    Frame *root = g_new0(Frame, 1);
    root->by_round = g_new0(double, round_count);
    return root;
}

/* Equal names are one string, so a pointer finds a callee that is there. */
static Frame *callee_named(Frame *caller, const char *name, size_t round_count)
{
    for (Frame *callee = caller->callees; callee; callee = callee->next)
        if (callee->name == name)
            return callee;
    Frame **place = &caller->callees;
    while (*place && strcmp((*place)->name, name) < 0)
        place = &(*place)->next;
    Frame *callee = call_tree_new(round_count);
    callee->name = name;
    callee->caller = caller;
    callee->next = *place;
    return *place = callee;
}

void call_tree_add(Frame *root, const SampledRounds *rounds, size_t round,
                   const ProfileRecord *profile, double work, GStringChunk *names)
{
    Frame *frame = root;
    int depth = 0;
    FOR_EACH (const StackRecord, stack, profile->stacks) {
        for (; frame->caller && depth > stack->shared_frames; depth--)
            frame = frame->caller;
        g_auto(GStrv) rest = g_strsplit(stack->frames ?: "", FRAME_SEPARATOR, -1);
        for (char **name = rest; *name && depth < DEEPEST_STACK; name++, depth++)
            frame = callee_named(frame, g_string_chunk_insert_const(names, *name), rounds->count);
        const double us = MAX(stack->samples, 0) * profile->stack_sample_us / work;
        frame->by_round[round] += us;
        for (const Frame *outer = frame->caller; outer; outer = outer->caller)
            outer->by_round[round] += us;
    }
}

/* A frame without a sample of its own is left with a rounding error, which is no time. */
static double own_part(double us, double callees_us)
{
    return us - callees_us > 1e-9 * us ? us - callees_us : 0;
}

static void add_self_time(const Frame *frame, size_t round, size_t round_count, GHashTable *table)
{
    double callees_us = 0;
    for (const Frame *callee = frame->callees; callee; callee = callee->next)
        callees_us += callee->by_round[round];
    const double self_us = own_part(frame->by_round[round], callees_us);
    if (self_us == 0)
        return;
    double *times = g_hash_table_lookup(table, frame->name);
    if (!times) {
        times = g_new0(double, round_count);
        g_hash_table_insert(table, (char *)frame->name, times);
    }
    times[round] += self_us;
}

static void set_self_times(Frame *frame)
{
    double us = 0;
    double baseline_us = 0;
    for (const Frame *callee = frame->callees; callee; callee = callee->next) {
        us += callee->us;
        baseline_us += callee->baseline_us;
    }
    frame->self_us = own_part(frame->us, us);
    frame->baseline_self_us = own_part(frame->baseline_us, baseline_us);
}

void call_tree_finish(Frame *root, const SampledRounds *rounds, GHashTable *self_times)
{
    for (Frame *callee = root->callees; callee; callee = callee->next)
        call_tree_finish(callee, rounds, self_times);
    root->us = rounds_mean_us(rounds, root->by_round);
    set_self_times(root);
    for (size_t round = 0; root->name && round < rounds->count; round++)
        add_self_time(root, round, rounds->count, self_times);
}

void call_tree_forget_rounds(Frame *root)
{
    g_clear_pointer(&root->by_round, g_free);
    for (Frame *callee = root->callees; callee; callee = callee->next)
        call_tree_forget_rounds(callee);
}

void call_tree_free(Frame *root)
{
    while (root->callees) {
        Frame *callee = root->callees;
        root->callees = callee->next;
        call_tree_free(callee);
    }
    g_free(root->by_round);
    g_free(root);
}

typedef struct {
    const SampledRounds *rounds;
    const SampledRounds *baseline_rounds;
    GPtrArray *tested; /* the Frames that have been tested */
    GArray *changes;   /* the TimeChange of each */
    double least_tested_us;
    bool is_sequential;
} Sides;

/* One of `own` and `other` may be NULL, for a frame that only one side has. */
static Frame *merge(const Sides *sides, const Frame *own, const Frame *other)
{
    Frame *frame = g_new0(Frame, 1);
    if (own) {
        frame->name = own->name;
        frame->us = paired_mean_us(sides->rounds, sides->baseline_rounds, own->by_round);
    }
    if (other) {
        frame->name = other->name;
        frame->baseline_us = paired_mean_us(sides->rounds, sides->baseline_rounds, other->by_round);
    }
    if (frame->us + frame->baseline_us >= sides->least_tested_us) {
        const TimeChange change =
            rounds_time_change(sides->rounds, own ? own->by_round : NULL, sides->baseline_rounds,
                               other ? other->by_round : NULL, sides->is_sequential);
        g_array_append_val(sides->changes, change);
        g_ptr_array_add(sides->tested, frame);
    }

    const Frame *left = own ? own->callees : NULL;
    const Frame *right = other ? other->callees : NULL;
    for (Frame **place = &frame->callees; left || right; place = &(*place)->next) {
        const int order = !left ? 1 : !right ? -1 : strcmp(left->name, right->name);
        *place = merge(sides, order <= 0 ? left : NULL, order >= 0 ? right : NULL);
        (*place)->caller = frame;
        left = left && order <= 0 ? left->next : left;
        right = right && order >= 0 ? right->next : right;
    }
    set_self_times(frame);
    return frame;
}

Frame *call_tree_difference(const Frame *root, const SampledRounds *rounds, const Frame *baseline,
                            const SampledRounds *baseline_rounds, bool is_sequential)
{
    g_autoptr(GPtrArray) tested = g_ptr_array_new();
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(TimeChange));
    const Sides sides = {rounds,
                         baseline_rounds,
                         tested,
                         changes,
                         LEAST_TESTED_SHARE * (root->us + baseline->us),
                         is_sequential};
    Frame *difference = merge(&sides, root, baseline);

    g_autofree double *p_adjusted = g_new(double, tested->len);
    time_changes_adjust((const TimeChange *)(void *)changes->data, tested->len, 1, p_adjusted);
    for (unsigned i = 0; i < tested->len; i++)
        ((Frame *)tested->pdata[i])->differs = p_adjusted[i] < SIGNIFICANCE;
    return difference;
}

/* A part of a function's change, and the frame up to which it has been followed. */
typedef struct {
    const Frame *frame;
    double change_us;
} Call;

static void find_calls(const Frame *frame, const char *function, GArray *calls)
{
    if (streq(frame->name, function))
        g_array_append_vals(calls, &((Call){frame, frame->self_us - frame->baseline_self_us}), 1);
    for (const Frame *callee = frame->callees; callee; callee = callee->next)
        find_calls(callee, function, calls);
}

/* Follows each call one step outwards. Returns the caller with over half of `whole_us`, or NULL. */
static const char *main_caller(const GArray *calls, double whole_us)
{
    g_autoptr(GPtrArray) shares = metrics_new();
    const char *found = NULL;
    double largest = 0.5;
    FOR_EACH_VALUE (Call, call, calls) {
        call->frame = call->frame->caller;
        metrics_add(shares, call->frame->name ?: "", call->change_us / whole_us);
    }
    FOR_EACH_VALUE (const Call, call, calls) {
        const double share = metrics_get(shares, call->frame->name ?: "");
        found = share > largest ? call->frame->name : found;
        largest = fmax(largest, share);
    }
    return found;
}

GPtrArray *call_tree_callers(const Frame *difference, const char *function, unsigned most)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Call));
    find_calls(difference, function, calls);
    double whole_us = 0;
    FOR_EACH_VALUE (const Call, call, calls)
        whole_us += call->change_us;

    GPtrArray *callers = g_ptr_array_new();
    while (callers->len < most) {
        const char *caller = main_caller(calls, whole_us);
        if (!caller || streq(caller, PARTIAL_STACK_FRAME))
            break;
        g_ptr_array_add(callers, (char *)caller);
        for (unsigned i = calls->len; i-- > 0;)
            if (g_array_index(calls, Call, i).frame->name != caller)
                g_array_remove_index_fast(calls, i);
    }
    return callers;
}
