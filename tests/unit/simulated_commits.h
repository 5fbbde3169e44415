/* Commits and nights that exist only as numbers, for the unit tests and tests/bench/searches.c. */
#pragma once

#include "bisect/search.h"
#include "history/change_points.h"

#define MOST_SIMULATED 300

typedef struct {
    Search search;
    GRand *random;
    double levels[MOST_SIMULATED]; /* the logarithm of each commit's true figure */
    bool is_broken[MOST_SIMULATED];
    double trial_deviation;
    int most_rounds;   /* the budget of each campaign */
    CandidateId merge; /* the commit that merges `branch`, if that is not NULL */
    GArray *branch;
    CandidateId misleading; /* a commit whose first step is far off, or 0 */
} Simulation;

/* All commits are alike at first. */
Simulation *simulation_new(guint32 seed, double trial_deviation);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Changes the figure of this commit and of all later ones. */
void simulation_plant(Simulation *simulation, CandidateId commit, double change);
GArray *line_between(CandidateId first, CandidateId last);
/* Searches the commits from 0 to `last`, and returns the culprits. */
GArray *simulation_search(Simulation *simulation, CandidateId last);

double random_normal(GRand *random);

typedef enum {
    NIGHTS_NORMAL,
    NIGHTS_HEAVY_TAILED, /* Student's t with three degrees of freedom */
    NIGHTS_LINGERING,    /* autoregressive, with a correlation of 0.5 */
} NightNoise;

/* Returns readings around 0, whose campaigns know nothing of the noise between them. */
Reading *simulate_nights(GRand *random, unsigned count, NightNoise noise, double deviation);
