/* The tables on the machines that shared a campaign, for every format that people read. */
#pragma once

#include "analysis/results.h"
#include "report/page.h"

#define FLEET_NOTE                                                                                 \
    "Each round ran whole on one machine, so no difference between machines can pass for an "      \
    "effect. Speed is against the first, noise included."
#define FLEET_EFFECTS_NOTE "Each effect by machine. With so few rounds each, these are no verdicts."

TextTable *fleet_table(const Results *results);
/* NULL where nothing is compared. */
TextTable *fleet_effects_table(const Results *results);
