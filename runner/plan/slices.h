/*
 * Under slices, all the variants of a round are up together, and their loads take short turns. This
 * module decides whether a plan is sliced. trial/slice_proof.c checks what only a run can show.
 */
#pragma once

#include "plan/target_kind.h"
#include "yaml/mistakes.h"

/* The name of the campaign's condition that says why `slice: auto` left slices off. */
#define CONDITION_SLICES_OFF "slices_off"
#define SLICES_OFF_SENTENCE "Slices are off, because %s."
#define CLIENT_IS_ELSEWHERE                                                                        \
    "the client runs on a machine of its own, which cannot be paused in step with the server"
#define WRITES_DISTORT "writes, and the kernel would go on writing during the others' turns"

/*
 * Sets the plan's `slice_ms`, as far as the matrix and the kind of target decide it. Where slices
 * cannot work, asking for them is a mistake, and `auto` leaves them off.
 */
void plan_choose_slices(Plan *plan, Mistakes *mistakes);
/*
 * Checks that the machine has room for all variants at once, with the same outcomes. `memory_bytes`
 * is the target's memory, or 0 if the trials run on the controller.
 */
bool plan_fit_slices(Plan *plan, int64_t memory_bytes, GError **error);
/* Gives slices up for the reason in `clause`, with the same outcomes. */
bool plan_forgo_slices(Plan *plan, const char *clause, GError **error);

/* Returns the number of instances that the plan keeps alive at once. */
unsigned plan_instance_count(const Plan *plan);
