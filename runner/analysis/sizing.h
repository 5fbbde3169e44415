/* How large a new campaign would have to be. */
#pragma once

#include "analysis/results.h"

/* Fills `sizing` from the trials and the headline. */
void results_size_study(Results *results);
