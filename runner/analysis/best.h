/* The best variant of each workload, and whether it is shown to be. */
#pragma once

#include "analysis/rounds.h"

/* Fills `best`, once the comparisons are judged. */
void find_best_variants(Results *results, const Rounds *rounds);
