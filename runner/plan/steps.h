/* The measurements of a trial in order, and what is renewed before each. Alike for all variants. */
#pragma once

#include "config/matrix.h"

typedef struct {
    const Workload *workload;
    int scale;
    int clients;
    bool boots;
    bool starts_server; /* always after a boot, and on new data */
    bool renews_data;   /* else it follows on from the step before */
} Step;

/* A GArray of Step: by workload, then scale, then client count, then repeat. */
GArray *steps_of(const Matrix *matrix);
