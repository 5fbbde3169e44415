/* Why a trial failed: from the step that noticed to the cause, with the lines that show it. */
#pragma once

#include "trial/trial_state.h"

/* Fails with ERROR_NOT_READY where a disk of the controller is full, or the results unwritable. */
bool fault_check_room(const TrialContext *context, GError **error);

/* Rewrites the failure. CAUSE_NONE where it is, or has become, one that stops the campaign. */
FailureCause fault_explain(const Trial *trial, GError **failure);
