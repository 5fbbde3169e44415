/* A workload's conditions in one line. */
#pragma once

#include "analysis/results.h"

/* "read: select-only; scale 10; 4 clients; simple protocol; 30 s after a warm-up of 5 s; ..." */
char *tested_workload(const Results *results, const char *name);
