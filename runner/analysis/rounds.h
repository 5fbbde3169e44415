/* Good trials, grouped by where they may be paired: one attempt at one round, on one machine. */
#pragma once

#include "analysis/results.h"

/* A variant to compare with another, in one cell. */
typedef struct {
    const char *variant;
    const char *baseline;
    const Cell *cell;
} Pairing;

typedef struct {
    GArray *log_ratios; /* double: for each round, the mean over the pairings that it has */
    int rounds_left_out;
    int pairs_left_out;
} Sample;

void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

typedef struct Rounds Rounds;

Rounds *rounds_new(const Results *results);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

/* A round that was attempted again counts once: by the attempt with most pairs, then the last. */
Sample rounds_sample(const Rounds *rounds, const GArray *pairings);
