/* Warnings that a measurement may have measured something other than the variant. */
#pragma once

#include "analysis/results.h"

void warn_of_conditions(Results *results);
