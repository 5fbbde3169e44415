/* The trials that count, grouped by where they may be paired: in one round, on one machine. */
#pragma once

#include "analysis/results.h"

/* A variant to compare with another, in one cell. */
typedef struct {
    const VariantResult *variant;
    const VariantResult *baseline;
    const Cell *cell;
} Pairing;

typedef struct {
    Estimate estimate;   /* from each round's mean log ratio, over the pairings that it has */
    double subject_mean; /* geometric, and weighted as the estimate is */
    double baseline_mean;
    double lowest_pct; /* of the effects in single rounds */
    double highest_pct;
    bool has_zero;
    int rounds_left_out;
    int pairs_left_out;
} Sample;

typedef struct Rounds Rounds;

Rounds *rounds_new(const Results *results);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

/*
 * `divisors`, unless NULL, has a pairing for each of `pairings`, by whose ratio that one's is
 * divided.
 */
Sample rounds_sample(const Rounds *rounds, const GArray *pairings, const GArray *divisors);
Estimate rounds_estimate_on(const Rounds *rounds, const char *machine, const GArray *pairings);
/* How fast a machine is: of the mean ln(speed) in each of its whole rounds. */
Moments rounds_level_on(const Rounds *rounds, const char *machine, const Results *results);
