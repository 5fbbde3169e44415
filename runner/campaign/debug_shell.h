/* One variant, set up as for its first measurement, with a person's shell in place of pgbench. */
#pragma once

#include "target/target.h"

/* Of the plan's first variant. A failed proof is printed, clears `proven`, and is no error. */
bool debug_shell_run(Plan *plan, Target *target, const char *scratch, bool *proven, GError **error);
