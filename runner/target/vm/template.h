/* Embedded files with {{name}} where a value goes. */
#pragma once

#include "base/lab.h"

/* `values` alternates names and values, up to a NULL. Each value is escaped for XML. */
char *template_fill(const char *template, const char *const *values);
