/* What can be said of a campaign's builds of PostgreSQL before any is compiled. */
#pragma once

#include "plan/plan.h"

/* Refuses a `build` that cannot work, and warns of those that make a comparison unfair. */
bool plan_check_builds(Plan *plan, GError **error);
