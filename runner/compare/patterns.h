/*
 * Regular expressions for reading users' files. Every line and cell of a file is tried against the
 * same few patterns, so each is compiled only once. A pattern must be a constant string.
 */
#pragma once

#include "base/lab.h"

/* Returns the compiled pattern, which lives as long as the program. */
const GRegex *pattern_compiled(const char *pattern, GRegexCompileFlags flags);

/* These two functions take UTF-8 text, and ignore case. */
bool pattern_matches(const char *pattern, const char *text);
/* Returns a copy of the text without the matches, or NULL if the search fails. */
char *pattern_remove(const char *pattern, const char *text);
