#pragma once

#include "plan/plan.h"

/*
 * Refuses a script that changes a setting which a factor varies. The proof reads settings in a
 * session of its own, so it would vouch for a value that the workload does not run with. A change
 * to a setting that all variants share goes into the plan's `conditions`.
 */
void plan_check_scripts(Plan *plan, Mistakes *mistakes);
