/*
 * What `run` and `resume` print in place of a report when they run no trial themselves: the plan
 * of a dry run, or the jobs that they have submitted to Slurm.
 */
#pragma once

#include "cli/cli.h"
#include "fleet/slurm_submission.h"
#include "plan/plan.h"

/*
 * Prints the variants, the workloads, the schedule and what the campaign will need. The text leaves
 * out the plan's warnings, which experiment_plan has printed.
 */
void print_dry_run(const Plan *plan, Accel accel, Format format);
void print_submission(const Submission *submission, Format format);
