/* The formats of `labrun compare`. */
#pragma once

#include "base/json_values.h"
#include "compare/run_groups.h"

char *compare_text(const Findings *findings);
json_t *compare_json(const Findings *findings);
