/* Why and when trials failed, in words that can be sent to others. */
#pragma once

#include "analysis/results.h"

/*
 * A reason quotes what the server, pgbench and the workload's commands printed, which can hold
 * rows, statements and passwords. Of those lines this keeps only the messages that are known to
 * hold none. Returns NULL where the trial has no reason.
 */
char *reason_for_report(const TrialRecord *trial);
/* "round 2", "rounds 1, 3, 4"; of many, only the first. */
char *failure_rounds(const Failure *failure);
