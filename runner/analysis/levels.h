/* Which variants set two levels of a factor side by side. */
#pragma once

#include "analysis/rounds.h"
#include "base/text.h"

/* The baseline's level, then the factor's others in the matrix's order. */
GPtrArray *levels_from(const Results *results, const Pair *baseline);
bool differ_only_in(const VariantRecord *a, const VariantRecord *b, const char *factor);
/* A GArray of Pairing: every way to compare the effect's two levels with all else equal. */
GArray *pairings_of_levels(const Results *results, const Comparison *effect);
