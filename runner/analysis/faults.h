/* Where the sides of a comparison did not do the same work, which no ratio of figures shows. */
#pragma once

#include "analysis/rounds.h"

/* Counts the failed attempts of a variant, once its trials are known. */
AttemptCounts count_attempts(const VariantResult *variant);
/* Counts the transactions of its good trials in a cell. */
TransactionCounts count_transactions(const VariantResult *variant, const Cell *cell);

/* `pairings` are the comparison's. The caller frees the fault's text. */
Fault find_fault(const Results *results, const Comparison *comparison, const GArray *pairings);
