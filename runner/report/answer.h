/* What the results say, in plain sentences that every format shares. No sentence is escaped. */
#pragma once

#include "analysis/results.h"

typedef struct {
    char *summary;       /* the opening paragraph */
    GPtrArray *findings; /* strings: what was found, how much and how surely; verdicts first */
    GPtrArray *notes;    /* strings: how to read the findings, such as where factors interact */
    GPtrArray *sizing;   /* strings: what each inconclusive comparison needs for a verdict */
    GPtrArray *advice;   /* strings: how to plan the next campaign; empty without a good trial */
    char *extend;        /* the command that would settle the open comparisons, or NULL */
    char *extend_lead;   /* the sentences that lead up to that command */
} Answer;

Answer *answer_new(const Results *results);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)

/* The answer's opening paragraph alone, for a reader who reads no other. */
char *headline_text(const Results *results);
