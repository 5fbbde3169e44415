/* One comparison in words. */
#pragma once

#include "analysis/results.h"

/* "faster" and "slower" for tps; else "better" and "worse", or "higher" and "lower". */
const char *verdict_word(const Results *results, Verdict verdict);
/* Likewise, by the comparison's own metric. */
const char *comparison_verdict(const Comparison *comparison);

/* For a verdict of faster or slower: "2m is 4.5% faster than 4k". */
char *finding_claim(const Results *results, const Comparison *comparison);
/* A whole sentence, for any verdict: what was compared over what, how much, and how surely. */
char *finding_sentence(const Results *results, const Comparison *comparison);
char *interaction_sentence(const Results *results, const Interaction *interaction);
