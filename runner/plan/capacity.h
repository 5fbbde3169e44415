/* Whether the controller is large enough for a campaign that runs on it, in VMs or directly. */
#pragma once

#include "plan/plan.h"

/* Fails with all that is short, as need and have. Too few CPUs get only a warning. */
bool controller_check_capacity(const Plan *plan, GError **error);
