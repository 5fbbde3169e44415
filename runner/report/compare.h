/* The formats of `labrun compare`. */
#pragma once

#include "analysis/compare_groups.h"
#include "base/json.h"

char *compare_text(const Findings *findings);
json_t *compare_json(const Findings *findings);
