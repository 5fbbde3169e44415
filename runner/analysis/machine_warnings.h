#pragma once

#include "analysis/results.h"

bool segment_is_on_thp(const VariantResult *variant);
char *placement_text(const Results *results, const VariantRecord *variant);
