/*
 * The t confidence sequence of Lai ("On confidence sequences", 1976). Its intervals hold the true
 * mean at every n at once, so a campaign may look after each round and stop on what it sees. A
 * plain t test that is repeated so would in the end find a difference in any noise.
 */
#pragma once

/* The sequence begins at this number of values, and says nothing of fewer. */
#define SEQUENCE_START 4

/* Returns the two-sided p of a mean of n values that lies `t` standard errors from zero. */
double sequence_p(double t, int n);

/* The boundary that noise ever crosses with probability `alpha`. It serves every n. */
typedef struct {
    double log_height;
} SequenceBoundary;

/* The boundary of 95% intervals, which sequence_boundary(0.05) would have to search for. */
#define SEQUENCE_BOUNDARY_95 ((SequenceBoundary){2.329872205556187})

SequenceBoundary sequence_boundary(double alpha);
/* Returns the standard errors at which the boundary lies for a mean of n values. */
double sequence_critical(SequenceBoundary boundary, int n);
