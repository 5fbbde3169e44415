/* Slurm's commands, and the scripts that its jobs run. */
#pragma once

#include "fleet/slurm_submission.h"

bool jobs_check_tools(GError **error);
bool jobs_write_scripts(const Submission *submission, GError **error);
/* Refuses while a job of the last submission is still queued or running. */
bool jobs_check_ended(const Submission *submission, GError **error);
/* The shards that are not finished, and the merge: both or neither. Sets and saves their ids. */
bool jobs_submit(Submission *submission, GError **error);
