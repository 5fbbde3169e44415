/* The three kinds of source that `labrun compare` reads. Failures are ERROR_INPUT. */
#pragma once

#include "compare/input.h"

/* Adds the runs of a file ("-" is standard input), a results folder, or FOLDER:VARIANT. */
bool input_read(Input *input, const char *path, GError **error);

/* `runs` are the file's PastedRuns. */
bool input_read_pgbench(Input *input, const char *path, const GPtrArray *runs, GError **error);
bool input_read_numbers(Input *input, const char *path, const char *text, GError **error);
/* `variant` is NULL for all. */
bool input_read_folder(Input *input, const char *folder, const char *variant, GError **error);
