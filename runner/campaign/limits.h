/* What capped and disabled settings mean for a campaign as a whole. */
#pragma once

#include "campaign/defaults.h"

/*
 * Refuses two levels that nothing but such settings tell apart, since their comparison would be of
 * nothing. `surveys` holds a VariantSurvey for each variant of the plan.
 */
bool limits_check_levels(const GArray *surveys, GError **error);
/* Adds each such setting to the plan's `conditions`. */
void limits_describe(Plan *plan, const GArray *surveys);
