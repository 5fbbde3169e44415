/* The parts of the text report that are sentences rather than tables. */
#pragma once

#include "analysis/results.h"

/* What was found, how much and how surely. */
void prose_answer(GString *page, const Results *results);
/* How many rounds, and hours, a real study would take. */
void prose_sizing(GString *page, const Results *results);
