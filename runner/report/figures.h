/* Formats figures for people to read. A figure that does not exist is printed as a dash. */
#pragma once

#include "base/metrics.h"
#include "base/units.h"

#define NO_FIGURE "-"

/* "+1.9%" */
ShortText format_effect(double percent);
/* "1.9%", without its sign */
ShortText format_percent(double percent);
/* Whether an interval runs from a loss to a many-fold gain, as two noisy rounds can. */
bool interval_says_nothing(double low_pct, double high_pct);
/* "-11.6% to +17.6%"; or words, where the interval says nothing or has no useful upper end. */
ShortText format_interval(double low_pct, double high_pct);
ShortText format_p(double p);
/* Formats any figure to at least three significant digits. */
ShortText format_figure(double value);
/* Formats a metric to three digits. A share near 100% gets more: "99.970". */
ShortText format_metric(const MetricKind *kind, double value);
/* Formats a mean to four digits, so that two means give the effect that stands beside them. */
ShortText format_mean(const MetricKind *kind, double value);
/* These two functions take 0 to mean that the count or size is unknown. */
ShortText format_positive(int count);
ShortText format_bytes(int64_t bytes);
/* "12 min", "1.5 hours" */
ShortText format_hours(double seconds);
