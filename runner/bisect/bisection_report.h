/* The formats of a bisection's report. They print what its search found, and compute nothing. */
#pragma once

#include "bisect/bisection.h"
#include "report/document.h"

char *bisection_report(const Bisection *bisection, const Style *style);
char *bisection_json(const Bisection *bisection);
char *bisection_csv(const Bisection *bisection);

/* Each of these prints the candidates of a bisection that was only checked. */
char *bisection_plan_text(const Bisection *bisection);
char *bisection_plan_json(const Bisection *bisection);

/* Returns a word such as "good", "skipped" or "slower". */
const char *step_outcome(const BisectStep *step);
/* Returns the candidate that the step is about: the broken one, its middle, or its later end. */
const Candidate *step_subject(const Bisection *bisection, const BisectStep *step);
/* Returns the Candidates, borrowed, of which one made the finding's change. */
GPtrArray *finding_suspects(const Bisection *bisection, const BisectFinding *finding);
/* Tells whether the finding lies on the good end's own branch, so that the bad end lacks its
 * suspect. */
bool finding_is_lacking(const Bisection *bisection, const BisectFinding *finding);
