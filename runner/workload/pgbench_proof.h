/* Did pgbench do all that it was asked to? An aborted run still prints a tps. */
#pragma once

#include "probe/proof.h"
#include "workload/pgbench.h"

void prove_pgbench(const PgbenchRun *run, const Output *output, GPtrArray *proof);
