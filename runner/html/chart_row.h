/* Charts one table row high, which share an axis with the rows above and below. */
#pragma once

#include "html/chart_axis.h"
#include "stats/stats.h"

/* Each writes one table cell. */

/* An effect and its interval, over the band of differences that do not matter. */
void chart_row_effect(GString *page, const Axis *axis, const Estimate *estimate, double margin_pct,
                      bool has_verdict);
/* `values` holds doubles, drawn from the top down. `reference` is a line through all rows. */
void chart_row_trials(GString *page, const Axis *axis, const GArray *values, double mean,
                      double reference, int style);
/* The labels under the last row. */
void chart_row_axis(GString *page, const Axis *axis);
