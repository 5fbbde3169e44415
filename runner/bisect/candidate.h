/* The candidates of a bisection: commits (commits.c), or the entries of a list (candidate.c). */
#pragma once

#include "bisect/step.h"

typedef enum {
    CANDIDATES_POSTGRES_COMMITS,
    CANDIDATES_KERNEL_COMMITS,
    CANDIDATES_BINDIRS,
    CANDIDATES_KERNELS,
    CANDIDATES_IMAGES,
    CANDIDATE_KIND_COUNT,
} CandidateKind;

typedef struct {
    const char *name;    /* the name that results store */
    const char *setting; /* the key of a matrix that the candidates vary */
    const char *noun;
    bool is_commit;
} CandidateKindInfo;

extern const CandidateKindInfo candidate_kinds[CANDIDATE_KIND_COUNT];

typedef struct {
    char *name;  /* the commit's hash, or the list's entry as it was typed */
    char *label; /* a short name, which is also that of its level in each step */
    char *value; /* for an entry, the setting's value from any folder; NULL for the default */
    /* The other fields are NULL for an entry. */
    char *parents; /* hashes between spaces */
    char *author;
    char *date;
    char *subject;
} Candidate;

void candidate_free(Candidate *candidate);

/* In the functions below, `candidates` is the table that a CandidateId indexes. It only grows. */

/* Returns the child among two neighbours of a line, which is `after` unless the line goes back. */
CandidateId later_commit(const GPtrArray *candidates, CandidateId before, CandidateId after);

/* Reads the argument of --list, and returns its line. */
GArray *list_line(const char *argument, GPtrArray *candidates, CandidateKind *kind, GError **error);

bool repository_is_url(const char *repository);
/* Returns the absolute path of a repository. NULL stands for the one around the current folder. A
 * URL is first cloned into `clone`. */
char *repository_open(const char *repository, const char *clone, GError **error);
/*
 * Returns the line from `good` to `bad`, along first parents where it has a choice. If good is no
 * ancestor of bad, the line first goes back to the commit at which their branches part.
 */
GArray *commits_line(const char *repository, const char *good, const char *bad,
                     GPtrArray *candidates, GError **error);
/* Returns a line for each branch that is merged between two neighbours of a line. */
GPtrArray *commits_branches(const char *repository, CandidateId before, CandidateId after,
                            GPtrArray *candidates, GError **error);
