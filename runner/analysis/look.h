/*
 * A look at a sequential campaign between two rounds, which tells whether the campaign may stop.
 * It judges the rounds just as a report does, but leaves out all that cannot change a verdict.
 */
#pragma once

#include "stats/stats.h"
#include "store/record.h"

typedef struct {
    /* No comparison that the answer rests on is open: each has a verdict, or can never get one. */
    bool is_settled;
    bool has_verdict; /* some such comparison has a verdict; never so with only one variant */
    unsigned open;    /* the comparisons that more rounds could still settle */
    /* The open comparison with the widest interval, as in "2m vs 4k"; NULL if none is open. */
    char *widest;
    Estimate estimate; /* that comparison's; its interval is NAN before the fourth round */
} Look;

/* Judges every trial in the record, so a round that is still running counts as far as it has come.
 */
Look campaign_look(const CampaignRecord *campaign);
void look_clear(Look *look);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Look, look_clear)
