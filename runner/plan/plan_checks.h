/* The checks and warnings with which plan_new judges a matrix. Only plan/ includes this header. */
#pragma once

#include "plan/plan.h"

/*
 * Drops the keys at the top of the matrix that the kind of target ignores, with a warning, and lets
 * the kind adapt the rest. Refuses a key that the kind can neither apply nor ignore.
 */
bool plan_drop_inapplicable(Plan *plan, GError **error);
/* Refuses a variant whose levels set a key that the kind of target cannot apply. */
bool levels_check_applicable(const Plan *plan, const GPtrArray *levels, GError **error);

/* Adds each mistake that would keep the variant's server from being built, started or loaded. */
void variant_check_server(const Matrix *matrix, const Variant *variant, Mistakes *mistakes);

/*
 * Refuses a script that changes a setting which a factor varies. The proof reads settings in a
 * session of its own, so it would vouch for a value that the workload does not run with. A change
 * to a setting that all variants share goes into the plan's `conditions`.
 */
void plan_check_scripts(Plan *plan, Mistakes *mistakes);

/* Warns of builds whose figures may mislead, and of variants with the same configuration. */
void plan_warn_of_variants(Plan *plan);
