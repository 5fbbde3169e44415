/* Why a trial failed: from the step that noticed to the cause, with the lines that show it. */
#pragma once

#include "campaign/trial_state.h"

/* Fails with ERROR_NOT_READY where a disk of the controller is full, or the results unwritable. */
bool fault_check_room(const Lab *lab, GError **error);

/*
 * Rewrites the failure, also to one that stops the campaign. True for a mishap, which another
 * attempt may escape: a crash, a hang or a failed boot, rather than a check that says no.
 */
bool fault_explain(const Trial *trial, GError **failure);
