/* A proof: what was expected beside what was observed, check by check. */
#pragma once

#include "base/lab.h"

typedef struct {
    char *subject;
    char *expected;
    char *observed;
    bool passed;
} Check;

/* A list of Check. */
GPtrArray *proof_new(void);
void proof_add(GPtrArray *proof, const char *subject, const char *expected, const char *observed,
               bool passed);
/* Passes if the two are equal. `observed` is NULL where nothing was found. */
void proof_compare(GPtrArray *proof, const char *subject, const char *expected,
                   const char *observed);
unsigned proof_count_failures(const GPtrArray *proof);
/* Fails with `cause` and a table of the checks that did not pass. */
bool proof_holds(const GPtrArray *proof, const char *cause, GError **error);
