/* Finds the cells for which a factor effect, being an average, cannot speak. */
#pragma once

#include "analysis/rounds.h"

/* Fills `divergences` and each cell comparison's `coverage`, once the interactions are known. */
void find_divergences(Results *results, const Rounds *rounds);
