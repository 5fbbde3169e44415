/* Figures as people read them. One that does not exist is a dash. */
#pragma once

#include "base/metrics.h"
#include "base/units.h"

#define NO_FIGURE "-"

/* "+1.9%" */
ShortText format_effect(double percent);
/* "1.9%", without its sign */
ShortText format_percent(double percent);
/* Whether it runs from a loss to a many-fold gain, as two noisy rounds can. */
bool interval_says_nothing(double low_pct, double high_pct);
/* "-11.6% to +17.6%"; in words where it says nothing, or has no useful upper end. */
ShortText format_interval(double low_pct, double high_pct);
ShortText format_p(double p);
ShortText format_tps(double tps);
/* Any metric, to three digits or more. */
ShortText format_figure(double value);
/* Likewise; but a share near 100% keeps two digits of what it lacks. */
ShortText format_metric(const MetricKind *kind, double value);
/* Likewise, to four digits: enough for two means to give the effect that stands beside them. */
ShortText format_mean(const MetricKind *kind, double value);
/* A count that is never really 0. */
ShortText format_positive(int count);
/* Likewise. */
ShortText format_bytes(int64_t bytes);
/* "12 min", "1.5 hours" */
ShortText format_hours(double seconds);
