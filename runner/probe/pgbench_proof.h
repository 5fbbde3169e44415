/* Did pgbench do all that it was asked to? An aborted run still prints a tps. */
#pragma once

#include "postgres/pgbench.h"
#include "probe/proof.h"

void prove_pgbench(const PgbenchRun *run, const Output *output, GPtrArray *proof);
