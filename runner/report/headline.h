/* The answer's first paragraph, for a reader who reads no other. */
#pragma once

#include "analysis/results.h"

char *headline_text(const Results *results);
