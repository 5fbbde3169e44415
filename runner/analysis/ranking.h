/*
 * The variants of a workload in order, as far as the tests bear that order out, and the server
 * settings of the winner. Every pair of variants is tested, in one family for Holm's correction.
 */
#pragma once

#include "analysis/results.h"

typedef struct {
    const VariantResult *variant;
    /* The places, from 1, that the variant can have. They differ where it is tied with others. */
    unsigned best_place;
    unsigned worst_place;
    Estimate estimate; /* against the baseline, over all of the workload's cells */
} RankedVariant;

typedef struct {
    const char *workload;
    const MetricKind *metric;
    GArray *ranked;      /* RankedVariant: at least one, from the best mean down */
    GPtrArray *unranked; /* VariantResult: those that lack a figure, or have a fault */

    /* VariantResult: the one with the best mean, and then the ranked ones that it does not beat. */
    GPtrArray *leaders;
    GPtrArray *beaten;           /* VariantResult: those that the first leader is shown to beat */
    bool leaders_are_equivalent; /* each other leader is shown to be within the margin of it */
    double margin_pct;           /* the widest margin among the leaders */
    const VariantResult *winner; /* the only leader, if it beats some variant; or else NULL */
    bool cells_diverge;          /* the workload has a Divergence */

    /*
     * The lines of a postgresql.conf for what all leaders share and some beaten variant lacks, and
     * for each level that beats the other levels of its factor.
     */
    GPtrArray *conf_lines;
    /* Strings such as "cmdline=thp": the settings of that kind which no postgresql.conf can hold.
     */
    GPtrArray *other_settings;
} Ranking;

void ranking_free(Ranking *ranking);

/* Fills the ranking's `conf_lines` and `other_settings`. winning_lines.c defines this function. */
void ranking_add_lines(Ranking *ranking, const Results *results);
/* Tells whether the variants differ in any server setting. winning_lines.c defines it too. */
bool server_settings_differ(const Results *results);
