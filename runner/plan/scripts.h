#pragma once

#include "plan/plan.h"

/*
 * Refuses a script that changes a setting of the matrix's. The proof reads settings in a session
 * of its own, so it would vouch for a value that the workload does not run with.
 */
void plan_check_scripts(const Plan *plan, Mistakes *mistakes);
