/* A plan holds the variants that a matrix makes for one kind of target, and their trials' order. */
#pragma once

#include "plan/schedule.h"
#include "plan/shard.h"
#include "plan/slices.h"
#include "plan/variant.h"

struct Plan {
    Matrix *matrix;
    const TargetKind *target_kind;
    const Platform *platform; /* the platform of every variant */
    GPtrArray *variants;      /* the Variants, of which the first is the baseline */
    int64_t seed;
    GArray *schedule; /* the ScheduledTrials of all rounds, even for a shard */
    Shard shard;
    int slice_ms;    /* the length of a slice, or 0 if the rounds are not sliced */
    bool needs_perf; /* whether profiled rounds are to run, by the matrix or by an extension */
    const char *kept_trees; /* as in the CampaignOptions that run the plan */
    /* Under slices on a shared kernel, how much of each variant's data the memory can hold. */
    int64_t cacheable_bytes;
    GPtrArray *warnings; /* sentences about what is doubtful, but no reason to refuse */
    /* Pairs that describe what labrun chose or kept equal for all variants. Preparation adds most.
     */
    GPtrArray *conditions;
};

/*
 * Takes ownership of the matrix. `only` names the variants to keep, up to a NULL; NULL keeps all.
 *
 * If planning or reading the matrix has found mistakes, the plan serves only to find more of them.
 * Some variants may then be missing, and only `source` and `asked` are valid in the others.
 */
Plan *plan_new(Matrix *matrix, const TargetRequest *target, const char *const *only, int64_t seed,
               Mistakes *mistakes);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Returns the rounds that this campaign runs: all of them, or those of its shard. */
RoundRange plan_rounds(const Plan *plan);
int plan_trial_count(const Plan *plan);

/*
 * Turns each workload's `size` into scales. A relative size follows the baseline's shared_buffers,
 * so call this again when that setting has changed.
 */
bool plan_resolve_sizes(Plan *plan, GError **error);
/* Refuses a size that would come out differently on machines with more or less memory. */
bool plan_check_sizes_are_portable(const Plan *plan, GError **error);
/* Fails with ERROR_NOT_READY if this labrun lacks a program that it must bring to the target. */
bool plan_check_carried_programs(const Plan *plan, GError **error);
