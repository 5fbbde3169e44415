/* A proof is a list of checks, each of which sets what was expected beside what was observed. */
#pragma once

#include "base/lab.h"

typedef struct {
    char *subject;
    char *expected;
    char *observed;
    bool passed;
} Check;

/* Returns an empty list of Check. */
GPtrArray *proof_new(void);
void proof_add(GPtrArray *proof, const char *subject, const char *expected, const char *observed,
               bool passed);
/* Adds a check that passes if the two texts are equal. `observed` is NULL if nothing was found. */
void proof_compare(GPtrArray *proof, const char *subject, const char *expected,
                   const char *observed);
unsigned proof_count_failures(const GPtrArray *proof);
/* Succeeds if every check passed. Otherwise fails with `cause` and a table of the failed checks. */
bool proof_holds(const GPtrArray *proof, const char *cause, GError **error);
