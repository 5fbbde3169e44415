/* One comparison in words. */
#pragma once

#include "analysis/results.h"

/* "faster" and "slower" for tps; else "better" and "worse", or "higher" and "lower". */
const char *comparison_verdict(const Comparison *comparison);
/* "throughput"; words for several, where the workloads differ in their metric. */
const char *judged_label(const Results *results);
bool cells_pull_apart(const Results *results, const char *workload);

/* Its cell; or its factor, with the workload where there are several. */
char *comparison_topic(const Results *results, const Comparison *comparison);
/* For a verdict of faster or slower: "2m is 4.5% faster than 4k". */
char *finding_claim(const Comparison *comparison);
/* A clause on a comparison in one cell, which claims no more than its verdict does. */
char *finding_in_cell(const Comparison *comparison);
/* A whole sentence, for any verdict: what was compared over what, how much, and how surely. */
char *finding_sentence(const Results *results, const Comparison *comparison);
char *interaction_sentence(const Results *results, const Interaction *interaction);
char *divergence_sentence(const Divergence *divergence);
