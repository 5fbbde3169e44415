/* Which variants, cells and effects the page draws, where a campaign has too many for one page. */
#pragma once

#include "analysis/results.h"

/* A variant as the page shows it. */
typedef struct {
    const VariantResult *result;
    const char *name;
    int style;
} ShownVariant;

/* Each list is in the results' order. */
typedef struct {
    GPtrArray *variants; /* ShownVariant, but the baseline comes first */
    GPtrArray *cells;    /* Cell */
    GPtrArray *effects;  /* Comparison, of the headline */
} Selection;

/*
 * `room` bounds the variants times the cells, and the effects. What is kept first is the largest
 * gains, the largest losses and the withheld verdicts, in turn.
 */
Selection *selection_new(const Results *results, unsigned room);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)
