/* The variants that compile their own PostgreSQL. */
#pragma once

#include "plan/plan.h"

bool variant_check_build(const Variant *variant, GError **error);
/* Of builds whose figures may mislead. */
void plan_warn_of_builds(Plan *plan);
