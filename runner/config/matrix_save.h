/* What becomes of a matrix's files in the results. matrix.h declares how they are saved. */
#pragma once

#include "config/matrix.h"

/*
 * Logs, reports and the database may quote the matrix or any file that it names. So from now on,
 * what labrun makes in `folder` is as private as the most private of those.
 */
void matrix_keep_private(const Matrix *matrix, const char *folder);
