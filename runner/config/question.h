/* The matrix that labrun writes itself, for a question that --vary asks without a file. */
#pragma once

#include "config/matrix.h"

/*
 * Returns a matrix without factors, to which the overrides are yet to be applied. Its one workload
 * is the default one, unless the varied settings could make no difference to that.
 */
Node *question_document(const Overrides *overrides, GError **error);

/* Returns a name for the matrix with these `factors`, such as "vary-work_mem". */
char *question_name(const Node *factors);
/* Adds a sentence if the matrix runs pgbench's own scripts, but varies what those do not use. */
void question_add_warning(const Matrix *matrix, GPtrArray *warnings);
