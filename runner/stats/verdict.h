/*
 * The step from estimates to verdicts, with Holm's correction. Every verdict that labrun gives
 * comes from stats_judge().
 */
#pragma once

#include "stats/stats.h"

/* "Faster" means better in the metric, or higher if neither direction is better. */
typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_EQUIVALENT,
    VERDICT_FASTER,
    VERDICT_SLOWER,
} Verdict;

static inline bool verdict_is_difference(Verdict verdict)
{
    return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
}

const char *verdict_name(Verdict verdict);

/* The verdicts that may stand when the two sides did not do the same work. */
typedef enum {
    ALLOW_ANY_VERDICT,
    ALLOW_ONLY_SLOWER,
    ALLOW_ONLY_FASTER,
    ALLOW_NO_VERDICT,
} AllowedVerdicts;

/* One member of a family of tests. An estimate whose p is NAN does not count as a test. */
typedef struct {
    Estimate estimate;
    AllowedVerdicts allowed;
    bool lower_is_better;
    bool wants_rounds_needed; /* asked for separately, because the search is slow */

    /* stats_judge() fills in the rest. */
    bool is_withheld;        /* the verdict was not allowed, and so is inconclusive */
    bool lost_to_correction; /* the verdict is inconclusive, though the interval excludes zero */
    double p_adjusted;
    Verdict verdict;
    int rounds_needed; /* see stats_rounds_needed(); 0 unless more rounds could help */
} FamilyTest;

/* Corrects the family for its size, and gives each test its verdict. */
void stats_judge(FamilyTest *family, size_t count, double margin_pct);

/* The parts of stats_judge() follow. */

/* Applies Holm's correction in place, and returns the number of p-values that are not NAN. */
size_t stats_holm(double *p, size_t count);
/* Returns the verdict for a metric of which more is better. */
Verdict stats_verdict(const Estimate *estimate, double p_adjusted, double margin_pct);
/*
 * Returns the rounds that give a new campaign an 80% chance of a verdict, if the effect and the
 * noise are as estimated and `tests` comparisons are made. The number is even and above the
 * estimate's n. It is 0 if the noise is unknown, or if no campaign would be large enough.
 */
int stats_rounds_needed(const Estimate *estimate, double margin_pct, size_t tests);
