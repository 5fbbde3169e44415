/* The keys of a matrix that mean something only on some kinds of target. */
#pragma once

#include "plan/plan.h"

/* Drops those at the top that the plan's target can do without, with a note. Refuses the rest. */
bool plan_drop_inapplicable(Plan *plan, GError **error);
/* Refuses a variant whose levels need what the target cannot do. */
bool levels_check_applicable(const Plan *plan, const GPtrArray *levels, GError **error);
