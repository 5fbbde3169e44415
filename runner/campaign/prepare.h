/* All that happens once, before the first trial. */
#pragma once

#include "target/target.h"

/*
 * Builds the systems, loads the data sets, and has each variant's own server check its settings
 * and give its segment's size and its defaults. It boots only for what is not cached. Logs go to
 * `scratch`.
 */
bool campaign_prepare(Plan *plan, Target *target, const char *scratch, GError **error);
