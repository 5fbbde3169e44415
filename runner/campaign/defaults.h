/* What a matrix leaves to labrun or to the servers: holding it equal, and saying what it is. */
#pragma once

#include "plan/plan.h"
#include "probe/server_profile.h"

/* What preparation has learnt of a variant. */
typedef struct {
    Variant *variant;
    bool checksums_by_default; /* its initdb turns them on unasked, as from PostgreSQL 18 */
    bool checksums_are_held;   /* labrun overrules that default */
    char *filesystem;          /* under its data */
    ServerProfile *profile;    /* NULL if its server did not start */
} VariantSurvey;

void variant_survey_clear(VariantSurvey *survey);

/*
 * Adds to the initdb options of the variants that do not choose data checksums, so that they all
 * have the baseline's default. Beside a level that only turns them on, they are off.
 * `surveys` holds a VariantSurvey for each variant of the plan, in order.
 */
void defaults_settle_checksums(GArray *surveys);
/* Fills the plan's `conditions`, and each variant's `defaults`. */
void defaults_describe(Plan *plan, const GArray *surveys);
