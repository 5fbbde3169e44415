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

/* Why a verdict is inconclusive, though the interval excludes zero. */
typedef enum {
    DOUBT_NONE,
    DOUBT_MANY_TESTS,      /* the difference does not survive Holm's correction */
    DOUBT_MIRRORED_ROUNDS, /* it would not survive if neighbouring rounds shared their noise */
    DOUBT_CODE_LAYOUT,     /* it is not shown to exceed what code layout alone can cause */
} Doubt;

/*
 * One member of a family of tests. An estimate whose p is NAN does not count as a test, unless it
 * is sequential: a later look may yet test it, so every look corrects for the whole family.
 */
typedef struct {
    Estimate estimate;
    AllowedVerdicts allowed;
    bool lower_is_better;
    bool wants_rounds_needed; /* asked for separately, because the search is slow */

    /* stats_judge() fills in the rest. */
    bool is_withheld; /* the verdict was not allowed, and so is inconclusive */
    Doubt doubt;
    double p_adjusted;
    double p_verdict; /* the estimate's p_cautious, adjusted likewise; a difference rests on it */
    Verdict verdict;
    int rounds_needed; /* see stats_rounds_needed(); 0 unless more rounds could help */
} FamilyTest;

/* Corrects the family for its size, and gives each test its verdict. */
void stats_judge(FamilyTest *family, size_t count, double margin_pct);

/* The parts of stats_judge() follow. */

/* Applies Holm's correction in place, and returns the number of p-values that are not NAN. */
size_t stats_holm(double *p, size_t count);
/* Returns the margin that applies to the estimate. Between builds it is at least their layout's. */
double stats_margin_pct(const Estimate *estimate, double margin_pct);
/* Whether the estimate lies so closely around the effect of code layout that it cannot leave it. */
bool stats_is_pinned_to_layout(const Estimate *estimate);
/* Returns the verdict for a metric of which more is better. */
Verdict stats_verdict(const Estimate *estimate, double p_verdict, double margin_pct);
/*
 * Returns the rounds that give a campaign an 80% chance of a verdict, if the effect and the noise
 * are as estimated, `tests` comparisons are made, and it is sequential just if the estimate is. The
 * number is even and above the estimate's n. It is 0 if the noise is unknown, or if no campaign
 * would be large enough.
 */
int stats_rounds_needed(const Estimate *estimate, double margin_pct, size_t tests);
