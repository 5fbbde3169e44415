/* What tells two answers of a query apart, within one campaign or between two. */
#pragma once

#include "analysis/results.h"

/* Returns what all of the trial's repeats in the cell have under that name, or "" if nothing. */
char *trial_fingerprint(const TrialResult *trial, const Cell *cell, const char *name);
/* Each list has the different values of one side's trials. */
bool fingerprints_differ(const GPtrArray *ours, const GPtrArray *theirs);
