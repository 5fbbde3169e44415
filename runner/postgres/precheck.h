/* This header has moved to workload/precheck.h. */
#pragma once

#include "plan/plan.h"
#include "shell/shell.h"

void precheck_installed(const Plan *plan, Shell *shell, const char *bindir, Mistakes *mistakes);
void precheck_packaged(const Plan *plan, const char *bindir, Mistakes *mistakes);
