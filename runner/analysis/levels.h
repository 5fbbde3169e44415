/* Which variants set two levels of a factor side by side. */
#pragma once

#include "analysis/rounds.h"
#include "base/text.h"

LevelIndex *level_index_new(const GPtrArray *variants);
void level_index_free(LevelIndex *index);

/* The baseline's level, then the factor's others in the matrix's order. */
GPtrArray *levels_from(const Results *results, const Pair *baseline);
/* The variant that is like this one but for its level of `factor`; or NULL. */
const VariantResult *variant_at_level(const Results *results, const VariantResult *variant,
                                      const char *factor, const char *level);
/* A GArray of Pairing: every way to compare its two sides with all else equal. */
GArray *pairings_of(const Results *results, const Comparison *comparison);
/* Those of a factor effect whose variants have that level of another factor. */
GArray *pairings_at_level(const Results *results, const Comparison *effect, const char *factor,
                          const char *level);
/* Whether its baseline is the campaign's, or that one's level; 1g against 2m is not. */
bool is_against_baseline(const Results *results, const Comparison *comparison);
