/* A campaign's variants and the order of their trials. */
#pragma once

#include "plan/schedule.h"
#include "plan/shard.h"
#include "plan/variant.h"

struct Plan {
    Matrix *matrix;
    const TargetKind *target_kind;
    GPtrArray *variants; /* Variant; the first is the baseline */
    int64_t seed;
    GArray *schedule; /* Turn: of all rounds, also for a shard */
    Shard shard;
    GPtrArray *warnings; /* strings: what is doubtful, but no reason to refuse */
    /* Pair: what labrun chose or held equal for all variants, in words. Preparation fills it. */
    GPtrArray *conditions;
};

/*
 * Takes the matrix. `only` names the variants to keep, up to a NULL; NULL keeps all. Where there
 * are mistakes, from here or from reading the matrix, the plan is only good for finding more: some
 * variants may be missing, and of the others only `source` and `asked` hold.
 */
Plan *plan_new(Matrix *matrix, const TargetKind *target_kind, const char *const *only, int64_t seed,
               Mistakes *mistakes);
/* Those that are to be run here: all, or a shard's. */
RoundRange plan_rounds(const Plan *plan);
int plan_trial_count(const Plan *plan);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
