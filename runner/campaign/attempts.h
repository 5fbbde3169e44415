/* The loop over a schedule: each trial, its retries, and a record of every attempt. */
#pragma once

#include "store/store.h"
#include "trial/trial.h"

/* `pending` holds PendingTrial. A trial that fails is stored as such, and is no error. */
bool attempts_run(TrialContext *context, Store *store, GArray *pending, int retries,
                  GError **error);
