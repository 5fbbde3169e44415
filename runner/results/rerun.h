/*
 * A rerun is a campaign whose matrix was saved by an earlier campaign, the original, or by a
 * submission to Slurm. It builds the same sources, and warns where its software differs.
 */
#pragma once

#include "store/record.h"
#include "target/target.h"

/* A saved matrix that has no results beside it has a link of this name to the original's. */
#define ORIGINAL_LINK "original"

/* Returns the absolute path of the original's results, or NULL if the matrix is no rerun. */
char *rerun_original_folder(const Matrix *matrix);

/* Makes each build use the commit or the snapshot that is recorded beside the saved matrix. */
bool rerun_pin_sources(const Plan *plan, GError **error);
/* Adds a warning to the plan for each way in which the original ran other software. */
void rerun_warn_of_changes(const Plan *plan, Target *target);
