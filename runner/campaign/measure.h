/* One measurement, on a server that runs and has passed its checks. */
#pragma once

#include "campaign/trial_state.h"
#include "postgres/pgbench.h"

/* Warms up, measures between the workload's commands, and checks that the configuration lasted. */
bool warm_up_and_measure(Trial *trial, PgbenchRun run, GError **error);
