/* What --dry-run prints: the variants, their schedule, and what the campaign will need. */
#pragma once

#include "accel/accel.h"
#include "cli/cli.h"
#include "plan/plan.h"

/* The text leaves the plan's warnings to the caller, who says them before a real run too. */
void print_dry_run(const Plan *plan, Accel accel, Format format);
