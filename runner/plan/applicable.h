/* The keys of a matrix that mean something only on some kinds of target. */
#pragma once

#include "plan/plan.h"

/* Drops those at the top that the plan's target cannot use, with a note; in a level, refuses. */
bool plan_drop_inapplicable(Plan *plan, GError **error);
