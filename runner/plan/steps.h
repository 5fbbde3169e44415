/*
 * The steps of a trial are its measurements in order, each with what is renewed before it. The
 * steps of two variants differ only in the workload keys that their levels set.
 */
#pragma once

#include "plan/plan.h"

typedef struct {
    const Workload *workload;
    int scale;
    int clients;
    bool boots;
    bool starts_server; /* always true after a boot, and on new data */
    bool renews_data;   /* false if the step keeps the data of the step before */
} Step;

/* Returns a GArray of Step, ordered by workload, then scale, then client count, then repeat. */
GArray *steps_of(const Plan *plan, const Variant *variant);
