/* Matrices written out in a test, for the tests of config/ and plan/. */
#pragma once

#include "plan/plan.h"

/* The smallest `factors`, for a test about something else. */
#define ONE_LEVEL "factors: {run: {a: {}}}\n"

/* The text is saved as m.yaml, with a recipe of its own. `overrides` may be NULL. */
Matrix *matrix_of(const char *text, const Overrides *overrides, GError **error);
/* Takes the matrix, and keeps `only` as plan_new does. NULL where there are mistakes. */
Plan *plan_keeping(Matrix *matrix, const char *const *only, GError **error);
/* Plans whatever could be read, as a command does. NULL where there are mistakes. */
Plan *try_plan(const char *text, const Overrides *overrides, GError **error);
/* Plans as try_plan does, but for `kind` in place of VMs. */
Plan *try_plan_on(const TargetKind *kind, const char *text, const Overrides *overrides,
                  GError **error);
/* The matrix must be sound. */
Plan *plan_of(const char *text, const Overrides *overrides);
Variant *variant_at(const Plan *plan, unsigned index);

/* The error is bad input, and its message matches a pattern with * as the wildcard. */
void assert_bad_input(const GError *error, const char *pattern);
/* Loading or planning the matrix finds one mistake: at that line of m.yaml, with that cause. */
void assert_refused(const char *text, int line, const char *cause);
