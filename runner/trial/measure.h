/* One measurement, on a server that runs and has passed its checks. */
#pragma once

#include "trial/trial_state.h"
#include "workload/pgbench.h"

/* Warms up, measures between the workload's commands, and checks that the configuration lasted. */
bool warm_up_and_measure(Trial *trial, PgbenchRun run, GError **error);
