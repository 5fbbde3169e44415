/* A campaign whose matrix was saved by an earlier one, or by a submission to Slurm. */
#pragma once

#include "store/record.h"
#include "target/target.h"

/* In the folder of a saved matrix that has no results of its own: a link to those it came from. */
#define ORIGINAL_LINK "original"

/* The absolute path of the results whose matrix this is; or NULL. */
char *rerun_original_folder(const Matrix *matrix);

/* Has each build take the commit or the snapshot that is recorded beside the saved matrix. */
bool rerun_pin_sources(const Plan *plan, GError **error);
/* Adds a warning to the plan for each way in which the original ran other software. */
void rerun_warn_of_changes(const Plan *plan, Target *target);
