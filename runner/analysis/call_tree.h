/*
 * Call trees, which flame graphs draw: one variant's, and the difference between two. Every time is
 * in microseconds for each unit of work, such as a transaction.
 */
#pragma once

#include "stats/time_change.h"
#include "store/record.h"

typedef struct Frame Frame;

/* A function, as called along one path. The root has no name. */
struct Frame {
    const char *name; /* as stored, and so with KERNEL_FRAME_SUFFIX in the kernel */
    Frame *caller;
    Frame *callees; /* the first of them; they follow each other in the order of their names */
    Frame *next;
    double us; /* the mean over the rounds, with the callees */
    double self_us;

    /* Only a difference has these. It keeps a frame that either side has. */
    double baseline_us;
    double baseline_self_us;
    bool differs; /* by a test that is corrected for the number of frames */

    double *by_round; /* `us` in each round, while the analysis needs it */
};

/* How a variant was sampled in each round of a profile. */
typedef struct {
    size_t count;
    double *sample_us; /* the time that one sample stands for; NAN where there are no samples */
    const char **machines;
} SampledRounds;

/* Estimates a change from the two sides' times by round. NULL stands for no time in any round. */
TimeChange rounds_time_change(const SampledRounds *rounds, const double *us,
                              const SampledRounds *baseline_rounds, const double *baseline_us,
                              bool is_sequential);
/* Returns the mean over the rounds that have samples, or NAN if none has. */
double rounds_mean_us(const SampledRounds *rounds, const double *us);

Frame *call_tree_new(size_t round_count);
/* Adds a profile's stacks to a round. `work` is that of all the round's profiles together. */
void call_tree_add(Frame *root, const SampledRounds *rounds, size_t round,
                   const ProfileRecord *profile, double work, GStringChunk *names);
/* Sets the means, and adds each function's own times by round to a table of its name. */
void call_tree_finish(Frame *root, const SampledRounds *rounds, GHashTable *self_times);
/* Frees the times by round, after which the tree can no longer be compared. */
void call_tree_forget_rounds(Frame *root);
void call_tree_free(Frame *root);

Frame *call_tree_difference(const Frame *root, const SampledRounds *rounds, const Frame *baseline,
                            const SampledRounds *baseline_rounds, bool is_sequential);
/*
 * Returns the names of the callers through which most of the change in a function's own time comes,
 * from the nearest outwards. The list is empty if no one caller has most of it.
 */
GPtrArray *call_tree_callers(const Frame *difference, const char *function, unsigned most);

bool frame_is_in_kernel(const char *name);
/* Tells whether a frame stands for code whose symbols are missing, as "[postgres]" does. */
bool frame_is_unnamed(const char *name);
/* Returns the name without KERNEL_FRAME_SUFFIX. */
char *frame_function(const char *name);
