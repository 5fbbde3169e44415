/*
 * The search for the candidates that caused a change. It knows neither git nor campaigns: it asks
 * for steps, and its course depends on their answers alone. So a simulation can drive it, and a
 * bisection resumes by giving it the stored answers again. docs/method/bisection.md has the method.
 *
 * A line is a GArray of CandidateId from a good one to a bad one, each next to the one before it.
 */
#pragma once

#include "bisect/step.h"

/* A change in the metric with its 95% interval, whose ends are NAN if there is none. */
typedef struct {
    double effect_pct;
    double low_pct;
    double high_pct;
} Change;

/* A place to which the search has narrowed a change. */
typedef struct {
    GArray *suspects; /* CandidateId: over two only if those in the middle could not be measured */
    const BisectStep *confirmation; /* compares the first and the last of them */
    CandidateId merge;              /* the merge that brought their branch, or NO_CANDIDATE */
    GPtrArray *open_branches; /* the lines that the suspect merges, and that could not be cleared */
    bool is_confirmed;
    bool is_opposite; /* the change goes against the whole one */
    bool is_undone;   /* later opposite changes take most or all of it back */
    double share_pct; /* of the whole change */
} BisectFinding;

/* A measured candidate of the main line, against the good end. */
typedef struct {
    int place;
    CandidateId candidate;
    Change change;
} Level;

typedef struct Search Search;

typedef struct {
    /* Fills in the step's answer. A candidate that cannot be measured is no error. */
    bool (*measure)(Search *search, BisectStep *step, GError **error);
    /*
     * Returns a line for each branch that is merged between two neighbours, or NULL on failure.
     * Sets `merge` to the neighbour that merges them.
     */
    GPtrArray *(*branches)(Search *search, CandidateId before, CandidateId after,
                           CandidateId *merge, GError **error);
} SearchOps;

/* The owner makes this the first field of its own data, and sets only `ops`. */
struct Search {
    const SearchOps *ops;
    GPtrArray *steps; /* BisectStep, in order; the first compares the ends of the main line */
    GArray *findings; /* BisectFinding */
    GArray *levels;   /* Level, in the line's order */
    Change whole;     /* from every round that had both ends */
    Change left;      /* the part of it that no confirmed finding explains */
    int direction;
    int trials;
    double seconds;
    bool is_finished;
};

/* If an operation fails, the search still describes what it has found so far. */
bool search_run(Search *search, const GArray *line, GError **error);
void search_clear(Search *search);

/* Returns the number of steps that one culprit takes, if every candidate can be measured. */
int search_likely_steps(const GArray *line);

/* Tells whether an earlier step has had figures from the candidate. */
bool search_has_measured(const Search *search, CandidateId candidate);

/* A cause is a confirmed part of the whole change that lasts. */
bool finding_is_cause(const BisectFinding *finding);
bool finding_has_one_suspect(const BisectFinding *finding);
/* A culprit is a cause with only one suspect. */
bool finding_is_culprit(const BisectFinding *finding);
Change change_of(const Estimate *estimate);

static inline CandidateId line_at(const GArray *line, unsigned place)
{
    return g_array_index(line, CandidateId, place);
}
