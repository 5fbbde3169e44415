/* What can be told of a workload's checkpoints before it runs. */
#pragma once

#include "plan/plan.h"

/* Returns the most time that one measurement and its warm-up should wait for their checkpoints. */
double checkpoints_wait_seconds(const Variant *variant, const Workload *workload);
/* Returns sentences that say why a run that writes may hold no checkpoint, or else NULL. */
char *checkpoints_doubt(const Plan *plan, const Workload *workload);
