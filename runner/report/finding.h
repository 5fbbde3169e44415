/* Puts one comparison into words. A "cell" is one workload at one scale and client count. */
#pragma once

#include "analysis/results.h"
#include "base/units.h"

/* "faster" or "slower" for throughput; for other metrics "better", "worse", "higher" or "lower". */
const char *comparison_verdict(const Comparison *comparison);
/* The verdict as a table shows it: "withheld", or with a star that `star_note` explains. */
ShortText verdict_label(const Comparison *comparison);
/* The footnote for a table of these comparisons, or NULL if no verdict has a star. */
char *star_note(const GPtrArray *comparisons);
/* The judged metric's label, such as "throughput", or words that cover several metrics. */
const char *judged_label(const Results *results);

/* The comparison's cell, or else its factor, with the workload where there are several. */
char *comparison_topic(const Results *results, const Comparison *comparison);
/* A clause for a verdict of faster or slower: "2m is 4.5% faster than 4k". */
char *finding_claim(const Comparison *comparison);
/* A clause on a comparison in one cell, which claims no more than its verdict does. */
char *finding_in_cell(const Comparison *comparison);
/* A whole sentence, for any verdict: what was compared over what, how much, and how surely. */
char *finding_sentence(const Results *results, const Comparison *comparison);
char *interaction_sentence(const Results *results, const Interaction *interaction);
char *divergence_sentence(const Divergence *divergence);
