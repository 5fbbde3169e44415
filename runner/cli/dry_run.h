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

/* The rest is for dry_run.c, which prints the text, and for dry_run_json.c. */
void print_dry_run_json(const Plan *plan, Accel accel);
/* Lists the names of the workload's commands, such as "before". */
GPtrArray *hook_names(const Workload *workload);
/* Lists the borrowed names of the variants, in the order in which they run in that round. */
GPtrArray *names_in_round(const Plan *plan, int round);
/* Estimates the time of a fixed campaign, or the most that a sequential one takes. */
double longest_seconds(const Plan *plan, Accel accel);
