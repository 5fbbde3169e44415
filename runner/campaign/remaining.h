/* The trials of a schedule that are still to be run. */
#pragma once

#include "plan/plan.h"
#include "store/record.h"

typedef struct {
    unsigned index;     /* in the schedule */
    int attempt;        /* the first that is not on record */
    int failures;       /* of those that are */
    bool was_under_way; /* that attempt began, and labrun was killed */
} Remaining;

/* A GArray of Remaining: all but those that `earlier`, unless NULL, finished, well or badly. */
GArray *remaining_trials(const Plan *plan, const char *results, const CampaignRecord *earlier);
