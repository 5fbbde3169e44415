/* Figures as people read them. One that does not exist is a dash. */
#pragma once

#include "base/units.h"

#define NO_FIGURE "-"

/* "+1.9%" */
ShortText format_effect(double percent);
/* "1.9%", without its sign */
ShortText format_percent(double percent);
/* "-11.6% to +17.6%" */
ShortText format_interval(double low_pct, double high_pct);
ShortText format_p(double p);
ShortText format_tps(double tps);
/* A count that is never really 0. */
ShortText format_positive(int count);
/* Likewise. */
ShortText format_bytes(int64_t bytes);
/* "0.4 hours", and for less than an hour the minutes too. */
ShortText format_hours(double seconds);
