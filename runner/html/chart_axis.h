/* A chart's axis: where a value lies along it, and which round values it labels. */
#pragma once

#include "base/units.h"

#define AXIS_MOST_TICKS 12

/* The range of the values to be shown, which starts as EXTENT_EMPTY. */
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

/* A linear axis ends on round values. The extent may be empty, or a single value. */
Axis axis_linear(Extent extent);
/* A logarithmic axis needs positive values, and is linear without them. */
Axis axis_logarithmic(Extent extent);
/* A percent axis is linear, with labels such as "+5%". */
Axis axis_percent(Extent extent);
/* A category axis spaces the labels evenly at 0, 1, 2 and so on. Of many, it prints only some. */
Axis axis_categories(const GPtrArray *labels);

/* Returns a value's position, from 0 to 1. A value beyond an end of the axis stays at that end. */
double axis_share(const Axis *axis, double value);
