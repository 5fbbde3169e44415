/* Where a value lies along a chart, and which round values to label. */
#pragma once

#include "base/units.h"

#define AXIS_MOST_TICKS 12

/* The values to be shown. It starts as EXTENT_EMPTY. */
typedef struct {
    double low;
    double high;
} Extent;

#define EXTENT_EMPTY ((Extent){G_MAXDOUBLE, -G_MAXDOUBLE})

/* Ignores a value that is not finite. */
void extent_add(Extent *extent, double value);
bool extent_is_empty(Extent extent);

typedef struct {
    double value;
    ShortText label;
} Tick;

typedef struct {
    double low;
    double high;
    bool logarithmic;
    int tick_count;
    Tick ticks[AXIS_MOST_TICKS];
} Axis;

/* Ends on round values. Any extent will do, also an empty one or a single value. */
Axis axis_linear(Extent extent);
/* For positive values. */
Axis axis_logarithmic(Extent extent);
/* As `axis_linear`, with labels such as "+5%". */
Axis axis_percent(Extent extent);
/* Places 0, 1, 2... evenly, labelled by strings; where they are many, only some are labelled. */
Axis axis_categories(const GPtrArray *labels);

/* From 0 at the low end to 1 at the high end. Values beyond an end stay at that end. */
double axis_share(const Axis *axis, double value);
