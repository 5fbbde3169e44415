/* Finds where one factor's effect depends on the level of another. */
#pragma once

#include "analysis/rounds.h"

/* Fills `interactions` from `factor_effects`. */
void find_interactions(Results *results, const Rounds *rounds);
