/* What the results say, in plain sentences that every format shares. None is escaped. */
#pragma once

#include "analysis/results.h"

typedef struct {
    char *summary;       /* the line to read if one reads no other */
    GPtrArray *findings; /* strings: what was found, how much and how surely; verdicts first */
    GPtrArray *notes;    /* strings: how to read those, such as where factors interact */
    GPtrArray *sizing;   /* strings: the rounds and hours of a real study; may be empty */
} Answer;

Answer *answer_new(const Results *results);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)
