/* What a reader must know before trusting the figures. */
#pragma once

#include "analysis/results.h"

/* Fills `warnings` from the rest of the results. */
void results_warn(Results *results);
