/* The loop over a schedule: each trial, its retries, and a record of every attempt. */
#pragma once

#include "store/store.h"
#include "trial/trial.h"

/* `remaining` holds Remaining. A trial that fails is stored as such, and is no error. */
bool attempts_run(Lab *lab, Store *store, GArray *remaining, int retries, GError **error);
