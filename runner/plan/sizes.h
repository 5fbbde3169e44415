/* From a workload's `size` to pgbench's scales. */
#pragma once

#include "plan/plan.h"

/* Relative sizes follow the baseline's buffers, so call it again when those have changed. */
bool plan_resolve_sizes(Plan *plan, GError **error);
/* Refuses a size that would come out differently on machines with more or less memory. */
bool plan_check_sizes_travel(const Plan *plan, GError **error);
