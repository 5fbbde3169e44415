/* What the fuzz targets share. They run from the top of the checkout, where names are looked up. */
#pragma once

#include "base/lab.h"

/* Each target defines this. A crash, a leak or a failed assertion is a finding. */
void fuzz(GBytes *input);

/* The input up to its first zero byte. */
char *fuzz_string(GBytes *input);
/* Saves bytes in a folder that is removed at exit, and returns the path. */
char *fuzz_file(const char *name, GBytes *bytes);

/* There is either a result, or bad input with a message; never both, and never neither. */
void assert_result_or_refusal(bool has_result, const GError *error);
