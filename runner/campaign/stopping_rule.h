/*
 * The stopping rule says whether a stage of a sequential campaign should begin more rounds. It
 * depends on the stored results alone, so all hosts, and a campaign that is resumed, decide alike.
 */
#pragma once

#include "store/record.h"

typedef struct {
    bool stops;
    StopReason reason;
    const char *why;     /* a clause that says why the stage stops, or NULL */
    char *figure;        /* the open effect with the widest interval, or NULL if there is none */
    char *comparison;    /* the name of that effect's comparison, or NULL */
    double seconds_left; /* what remains of the budget; INFINITY if there is none */
} Decision;

/* Looks at the results of a campaign whose open stage is `stage`. */
Decision stopping_rule_apply(const CampaignRecord *campaign, const StageRecord *stage);
void decision_clear(Decision *decision);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)

/*
 * Returns the time during which some machine ran the stage's trials. The time between an
 * interruption and `resume` is no part of it, and hosts that work at once count once.
 */
double stage_seconds_spent(const CampaignRecord *campaign, const StageRecord *stage);
