/* A step of a bisection is one campaign. This module judges its figures, and runs nothing. */
#pragma once

#include "base/lab.h"
#include "stats/verdict.h"

/* A part of the whole change that is smaller than this gets no search of its own. */
#define LEAST_SHARE 0.2

/* The number of a commit or of a list's entry, in a table that the search does not see. */
typedef int CandidateId;
#define NO_CANDIDATE (-1)

typedef enum {
    STEP_ENDS,         /* do the two ends of a range differ? */
    STEP_CANDIDATE,    /* which end is the candidate like? */
    STEP_CONFIRMATION, /* does the suspect differ from the candidate before it? */
} StepKind;

/* The variants of a step. Only a STEP_CANDIDATE has a middle. */
typedef enum {
    ROLE_BEFORE,
    ROLE_MIDDLE,
    ROLE_AFTER,
    ROLE_COUNT,
} Role;

/* The logarithms of the figures of one whole round. */
typedef struct {
    double logs[ROLE_COUNT];
} StepRound;

typedef enum {
    SIDE_UNKNOWN,
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_BETWEEN, /* the candidate differs from both ends, so each side holds a part of the change
                   */
} Side;

typedef struct {
    /* The search asks the question. */
    StepKind kind;
    CandidateId candidates[ROLE_COUNT];
    Moments gap;    /* ln(after / before) in the rounds of earlier steps */
    int direction;  /* 1 if a rise of the metric is sought, -1 for a fall, 0 for either */
    int suspects;   /* the candidates that may still be the culprit */
    int steps_left; /* the likely number of steps after this one */
    bool is_repeat; /* a confirmation has failed, so this step needs stronger evidence */

    /* Whoever measures gives the answer. */
    GArray *rounds; /* StepRound */
    Allowances allowances;
    double margin_pct;
    Verdict verdict; /* the campaign's own, where the step has no middle */
    int trials;
    CandidateId broken; /* the one that does not work, or NO_CANDIDATE */
    char *failure;      /* why the figures cannot be used, or NULL */
    char *folder; /* the campaign's results, relative to the bisection's; NULL if it has none */
    double seconds;

    /* step_conclude() draws the conclusion. */
    Estimate estimate; /* the middle, or else the end after, against the end before */
    Side side;
} BisectStep;

BisectStep *step_new(StepKind kind, CandidateId before, CandidateId middle, CandidateId after);
void step_free(BisectStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BisectStep, step_free)

/* Returns the side that the rounds so far show a STEP_CANDIDATE to be on, or SIDE_UNKNOWN. */
Side step_shown_side(const BisectStep *step);
/* A candidate whose side was never shown is put on the side to which it leans. */
void step_conclude(BisectStep *step);
/* Tells whether a step without a middle has found a change in the direction that is sought. */
bool step_found_change(const BisectStep *step);

/* Appends ln(to / from) for each round, if the step has measured both. */
void step_add_log_ratios(const BisectStep *step, CandidateId from, CandidateId to,
                         GArray *log_ratios);
