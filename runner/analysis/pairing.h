/*
 * Which trials may be compared with which, and the estimates that such pairs give. Two variants are
 * paired if they differ only in what is compared. Their trials are paired only within one round on
 * one machine, so that drift and differences between machines cancel.
 */
#pragma once

#include "analysis/results.h"
#include "base/text.h"

/* A factor with more levels is compared only with the baseline's, to avoid thousands of pairs. */
#define MOST_LEVELS_IN_ALL_PAIRS 32

/* A variant to compare with another, in one cell. */
typedef struct {
    const VariantResult *variant;
    const VariantResult *baseline;
    const Cell *cell;
} Pairing;

/* An index that finds variants by their levels. */
typedef struct LevelIndex LevelIndex;

LevelIndex *level_index_new(const GPtrArray *variants);
void level_index_free(LevelIndex *index);

/* Returns the baseline's level of a factor, and then the other levels in the matrix's order. */
GPtrArray *levels_from(const Results *results, const Pair *baseline);
/* Returns the variant that is like this one except that `factor` is at `level`, or NULL. */
const VariantResult *variant_at_level(const Results *results, const VariantResult *variant,
                                      const char *factor, const char *level);
/* Returns a GArray of Pairing: every way to compare the two sides with all else equal. */
GArray *pairings_of(const Results *results, const Comparison *comparison);
/* Returns those pairings of a factor effect in which another factor is at `level`. */
GArray *pairings_at_level(const Results *results, const Comparison *effect, const char *factor,
                          const char *level);
/* Returns whether the comparison is with the campaign's baseline, or with one of its levels. */
bool is_against_baseline(const Results *results, const Comparison *comparison);

/* The good trials, grouped by round and machine. */
typedef struct Rounds Rounds;

Rounds *rounds_new(const Results *results);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

/* What the rounds show of a set of pairings. Comparison explains the fields that it shares. */
typedef struct {
    Estimate estimate; /* from each round's mean log ratio, over the pairings that the round has */
    double subject_mean;
    double baseline_mean;
    double lowest_pct; /* the lowest and highest effect in a single round */
    double highest_pct;
    bool has_zero;
    int rounds_left_out;
    int pairs_left_out;
} Sample;

/*
 * Estimates the effect over the pairings. To estimate how two effects differ, give `divisors`: the
 * ratio of each pairing is then divided by that of the divisor with the same index.
 */
Sample rounds_sample(const Rounds *rounds, const GArray *pairings, const GArray *divisors);
Estimate rounds_estimate_on(const Rounds *rounds, const char *machine, const GArray *pairings);
/* Measures a machine's speed by the mean of ln(speed) in each of its complete rounds. */
Moments rounds_level_on(const Rounds *rounds, const char *machine, const Results *results);
