/* Explains a trial's failure: finds its cause, and the lines in the logs that show it. */
#pragma once

#include "trial/trial.h"

/* Fails with ERROR_NOT_READY if a disk of the controller is full, or the results are unwritable. */
bool fault_check_room(const TrialContext *context, GError **error);

/*
 * Rewrites a trial's failure to name its cause. Returns CAUSE_NONE if the failure stops the whole
 * campaign, as a signal or a full disk does.
 */
FailureCause fault_explain(const Trial *trial, GError **failure);

/*
 * Adds the kernel's complaints from a console log to `error`. After a failed boot without any, it
 * adds the console's last lines. Returns false.
 */
bool console_explain(const char *console_log, bool booted, GError **error);
