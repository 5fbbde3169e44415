/* From a workload's `size` to pgbench's scales. */
#pragma once

#include "plan/plan.h"

/* Relative sizes follow the baseline's buffers, so call it again when those have changed. */
bool plan_resolve_sizes(Plan *plan, GError **error);
